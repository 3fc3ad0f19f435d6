// The host supplies these at run time. Declaring them spares a plugin a dependency on the `openclaw` package.

declare module "openclaw/plugin-sdk/core" {
  export {
    buildMemorySystemPromptAddition,
    definePluginEntry,
    delegateCompactionToRuntime,
    emptyPluginConfigSchema,
    prepareMemorySystemPromptAddition,
  } from "turnscope-kit/sdk";
}

declare module "openclaw/plugin-sdk/plugin-entry" {
  export { definePluginEntry, emptyPluginConfigSchema } from "turnscope-kit/sdk";
}

declare module "openclaw/plugin-sdk/logging-core" {
  export { redactSensitiveText } from "turnscope-kit/sdk";
}

declare module "openclaw/plugin-sdk/session-transcript-runtime" {
  export {
    readSessionTranscriptVisibleMessageDelta,
    readVisibleSessionTranscriptMessageEntries,
  } from "turnscope-kit/sdk";
}
