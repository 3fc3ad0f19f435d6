import { registerHooks } from "node:module";
import { describeGap } from "../../../domain/engine/gaps.ts";
import { reportingMissing } from "./gaps.ts";
import * as sdk from "./sdk.ts";

const entry = { definePluginEntry: sdk.definePluginEntry, emptyPluginConfigSchema: sdk.emptyPluginConfigSchema };
const core = {
  ...entry,
  buildMemorySystemPromptAddition: sdk.buildMemorySystemPromptAddition,
  prepareMemorySystemPromptAddition: sdk.prepareMemorySystemPromptAddition,
  delegateCompactionToRuntime: sdk.delegateCompactionToRuntime,
};

/** By import specifier. kit/openclaw.d.ts declares them for an author. */
const MODULES: Record<string, object> = {
  "openclaw/plugin-sdk": core,
  "openclaw/plugin-sdk/core": core,
  "openclaw/plugin-sdk/plugin-entry": entry,
  "openclaw/plugin-sdk/logging-core": { redactSensitiveText: sdk.redactSensitiveText },
  "openclaw/plugin-sdk/session-transcript-runtime": {
    readVisibleSessionTranscriptMessageEntries: sdk.readVisibleSessionTranscriptMessageEntries,
    readSessionTranscriptVisibleMessageDelta: sdk.readSessionTranscriptVisibleMessageDelta,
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
