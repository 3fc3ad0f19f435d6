import type { Endpoint } from "../../domain/requests/endpoint.ts";
import { isOffline } from "../../domain/settings/choices.ts";
import { keyVariableOf, providerEntryOf } from "../../domain/settings/providers.ts";
import type { Script } from "../../domain/settings/script.ts";
import { apiOf, harnessIdFor } from "../../domain/settings/selection.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { hasKeyInQuery } from "../../support/credentials.ts";
import { InputError } from "../../support/errors.ts";
import type { OfflineModel } from "../offline-model/offline-model.ts";

/** How a harness reaches the session's model. */
export interface ModelAccess {
  /** Undefined when Codex uses its own sign-in. By default, that of the session's own model. */
  endpoint(of?: Setup): Promise<Endpoint | undefined>;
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

export const isLoopback = (url: string): boolean =>
  /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);

export function checkModelSetup(setup: Setup): void {
  const { modelSource, baseUrl, codexUrl } = setup;
  if (modelSource === "endpoint" && !baseUrl) throw new InputError("An endpoint needs a base URL");
  if (hasKeyInQuery(baseUrl))
    throw new InputError("Put the key in an environment variable, and name that in the URL, as in ?key=${MY_KEY}");
  if (harnessIdFor(setup) === "codex" && apiOf(setup) !== "openai-responses")
    throw new InputError(`Codex speaks only openai-responses: ${setup.api} needs the openclaw runtime`);
  if (modelSource === "sign-in" && harnessIdFor(setup) === "openclaw") {
    throw new InputError("Codex's sign-in works only on the Codex runtime");
  }
  if (codexUrl && isOffline(modelSource) && !isLoopback(codexUrl)) {
    throw new InputError(
      "An app-server on another machine cannot reach the offline model: choose another model source",
    );
  }
}

/** Fills in the variables that the address and the headers name. What they put in a query or a header is a secret. */
function endpointOf(setup: Setup, addSecret: (secret: string) => void): Endpoint {
  const filled = (text: string, onValue?: (value: string) => void): string =>
    text.replace(/\$\{(\w+)\}/g, (_reference, name: string) => {
      const value = process.env[name]?.trim();
      if (!value) throw new InputError(`The variable ${name} is not set`);
      onValue?.(value);
      return value;
    });
  const secretly = (fields: Iterable<[string, string]>): Record<string, string> =>
    Object.fromEntries([...fields].map(([name, value]) => [name, filled(value, addSecret)]));
  const [address = "", query] = (setup.baseUrl ?? "").split(/\?(.*)/s);
  return {
    baseUrl: filled(address).replace(/(?:\/responses|\/chat\/completions)?\/?$/, ""),
    key: process.env[keyVariableOf(setup) ?? ""]?.trim() || undefined,
    query: secretly(new URLSearchParams(query)),
    headers: secretly(Object.entries(providerEntryOf(setup)?.headers ?? {})),
  };
}

export function modelAccessFor(
  setup: () => Setup,
  offline: Pick<OfflineModel, "address" | "setScript">,
  addSecret: (secret: string) => void,
): ModelAccess {
  return {
    async endpoint(of = setup()) {
      const { modelSource } = of;
      if (modelSource === "sign-in") return undefined;
      const endpoint: Endpoint = isOffline(modelSource)
        ? await offline.address(modelSource === "offline-hosted" ? "hosted" : "plain")
        : endpointOf(of, addSecret);
      if (endpoint.key) addSecret(endpoint.key);
      return endpoint;
    },
    async setScript(cacheKey, script) {
      if (isOffline(setup().modelSource)) await offline.setScript(cacheKey, script);
    },
  };
}
