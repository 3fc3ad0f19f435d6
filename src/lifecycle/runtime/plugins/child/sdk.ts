import { registerHooks } from "node:module";
import type { SessionTarget } from "../../../domain/engine/contract.ts";
import { describeGap } from "../../../domain/engine/gaps.ts";
import type { DeltaRequest } from "../../../domain/engine/transcript-delta.ts";
import { maskCredentials } from "../../../support/credentials.ts";
import { reportingMissing } from "./gaps.ts";
import { host, origins } from "./link.ts";

const definePluginEntry = <Entry>(entry: Entry): Entry => entry;
const core = {
  definePluginEntry,
  emptyPluginConfigSchema: () => ({ jsonSchema: { type: "object", additionalProperties: false, properties: {} } }),
  // These render what a memory plugin contributes, and Turnscope runs none.
  buildMemorySystemPromptAddition: () => undefined,
  prepareMemorySystemPromptAddition: async () => undefined,
  delegateCompactionToRuntime: () => host.delegateCompaction({ ...origins.getStore() }),
};

/** The parts of `openclaw/plugin-sdk` that context engines use, by import specifier. */
const MODULES: Record<string, object> = {
  "openclaw/plugin-sdk": core,
  "openclaw/plugin-sdk/core": core,
  "openclaw/plugin-sdk/plugin-entry": { definePluginEntry, emptyPluginConfigSchema: core.emptyPluginConfigSchema },
  "openclaw/plugin-sdk/logging-core": { redactSensitiveText: (text: string) => maskCredentials(text) },
  "openclaw/plugin-sdk/session-transcript-runtime": {
    readVisibleSessionTranscriptMessageEntries: (target: SessionTarget) =>
      host.readTranscript({ ...origins.getStore(), target }),
    readSessionTranscriptVisibleMessageDelta: (request: DeltaRequest) =>
      host.readTranscriptDelta({ ...origins.getStore(), request }),
  },
};

const isSdk = (specifier: string | symbol): specifier is string =>
  typeof specifier === "string" && /^openclaw(?:$|\/)/.test(specifier);

function moduleFor(specifier: string): object {
  const members = MODULES[specifier];
  if (!members) throw new Error(describeGap(specifier));
  return members;
}

/** For code that jiti compiles. */
export const virtualSdk = new Proxy<Record<string, unknown>>(
  {},
  {
    has: (_target, specifier) => isSdk(specifier),
    get: (_target, specifier) =>
      isSdk(specifier) ? reportingMissing(specifier, "warn", moduleFor(specifier)) : undefined,
  },
);

const SCHEME = "turnscope-sdk:";
const BRIDGE = "turnscope.sdk";

/** For everything else: built plugins, `createRequire`, and imports made through `Function`. */
export function redirectSdkImports(): void {
  Reflect.set(globalThis, Symbol.for(BRIDGE), MODULES);
  registerHooks({
    resolve(specifier, context, next) {
      if (!isSdk(specifier)) return next(specifier, context);
      moduleFor(specifier);
      return { url: SCHEME + specifier, format: "module", shortCircuit: true };
    },
    load(url, context, next) {
      if (!url.startsWith(SCHEME)) return next(url, context);
      const specifier = url.slice(SCHEME.length);
      const names = Object.keys(moduleFor(specifier)).join(", ");
      const source = `export const { ${names} } = globalThis[Symbol.for("${BRIDGE}")][${JSON.stringify(specifier)}];`;
      return { format: "module", source, shortCircuit: true };
    },
  });
}
