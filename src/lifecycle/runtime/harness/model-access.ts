import type { Endpoint } from "../../domain/requests/endpoint.ts";
import { isOffline } from "../../domain/settings/choices.ts";
import type { Script } from "../../domain/settings/script.ts";
import { harnessIdFor } from "../../domain/settings/selection.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { InputError } from "../../support/errors.ts";
import type { OfflineModel } from "../offline-model/offline-model.ts";

/** How a harness reaches the session's model. */
export interface ModelAccess {
  /** Undefined when Codex uses its own sign-in. */
  endpoint(): Promise<Endpoint | undefined>;
  /** Only the offline model follows a script. */
  setScript(cacheKey: string, script: Script): Promise<void>;
}

/** The provider's name as engines see it. */
export const providerOf = ({ provider, modelSource }: Setup): string =>
  provider ?? (modelSource === "sign-in" ? "openai" : modelSource);

/** Where the model is, in words for the user. Undefined when that is up to Codex. */
export function addressOf({ modelSource, baseUrl }: Setup): string | undefined {
  if (isOffline(modelSource)) return "the offline model";
  return modelSource === "endpoint" ? baseUrl : undefined;
}

const isLoopback = (url: string): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);

export function checkModelSetup(setup: Setup): void {
  const { modelSource, baseUrl, codexUrl } = setup;
  if (modelSource === "endpoint" && !baseUrl) throw new InputError("A Responses endpoint needs a base URL");
  if (modelSource === "sign-in" && harnessIdFor(setup) === "openclaw") {
    throw new InputError("Codex's sign-in works only on the Codex runtime");
  }
  if (codexUrl && isOffline(modelSource) && !isLoopback(codexUrl)) {
    throw new InputError(
      "An app-server on another machine cannot reach the offline model: choose another model source",
    );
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
      const endpoint: Endpoint = isOffline(modelSource)
        ? await offline.address(modelSource === "offline-hosted" ? "hosted" : "plain")
        : { baseUrl: baseUrl.replace(/(?:\/responses)?\/?$/, ""), key: process.env[apiKeyEnv]?.trim() || undefined };
      if (endpoint.key) addSecret(endpoint.key);
      return endpoint;
    },
    async setScript(cacheKey, script) {
      if (isOffline(setup().modelSource)) await offline.setScript(cacheKey, script);
    },
  };
}
