// The host supplies these at run time. Declaring them spares the example a dependency on the `openclaw` package.
declare module "openclaw/plugin-sdk/core" {
  export function delegateCompactionToRuntime(params: object): Promise<object>;
}

declare module "openclaw/plugin-sdk/session-transcript-runtime" {
  export function readVisibleSessionTranscriptMessageEntries(target: {
    sessionId: string;
  }): Promise<{ entryId: string; message: { role: string } }[]>;
}
