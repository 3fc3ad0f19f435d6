import type { OfflineModel } from "../offline-model/offline-model.ts";
import type { Script } from "../offline-model/script.ts";
import type { Setup } from "../session/setup.ts";
import { InputError } from "../support/errors.ts";

export interface Endpoint {
  baseUrl: string;
  key?: string;
}

/** How a harness reaches the session's model. */
export interface ModelAccess {
  /** Undefined when Codex uses its own sign-in. */
  endpoint(): Promise<Endpoint | undefined>;
  /** Only the offline model follows a script. */
  setScript(cacheKey: string, script: Script): Promise<void>;
}

/** The provider's name as engines see it. */
export const providerOf = ({ modelSource }: Setup): string => (modelSource === "sign-in" ? "openai" : modelSource);

export function checkModelSetup({ modelSource, baseUrl, runtime, codexUrl }: Setup): void {
  if (modelSource === "endpoint" && !baseUrl) throw new InputError("A Responses endpoint needs a base URL");
  if (modelSource === "sign-in" && runtime === "openclaw") {
    throw new InputError("Codex's sign-in works only on the Codex runtime");
  }
  if (codexUrl && modelSource !== "sign-in") {
    throw new InputError('A remote app-server brings its own model provider: set the model source to "sign-in"');
  }
}

export function modelAccessFor(
  setup: () => Setup,
  offline: OfflineModel,
  addSecret: (secret: string) => void,
): ModelAccess {
  return {
    async endpoint() {
      const { modelSource, baseUrl = "", apiKeyEnv } = setup();
      if (modelSource === "sign-in") return undefined;
      const endpoint: Endpoint =
        modelSource === "offline"
          ? await offline.address()
          : { baseUrl: baseUrl.replace(/(?:\/responses)?\/?$/, ""), key: process.env[apiKeyEnv]?.trim() || undefined };
      if (endpoint.key) addSecret(endpoint.key);
      return endpoint;
    },
    async setScript(cacheKey, script) {
      if (setup().modelSource === "offline") await offline.setScript(cacheKey, script);
    },
  };
}
