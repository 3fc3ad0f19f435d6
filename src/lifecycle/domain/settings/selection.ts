import type { ModelApiId } from "../requests/apis.ts";
import type { Setup } from "./setup.ts";

/** The providers that the Codex harness claims. With none named, the offline model and an endpoint are its too. */
const CODEX_PROVIDERS = new Set([undefined, "codex", "openai", "openai-codex"]);

export const isCodexProvider = (provider?: string): boolean => CODEX_PROVIDERS.has(provider);

type ApiChoice = Partial<Pick<Setup, "modelSource" | "api">>;

export const apiOf = ({ modelSource, api }: ApiChoice): ModelApiId =>
  modelSource === "endpoint" && api ? api : "openai-responses";

export function harnessIdFor(setup: Pick<Setup, "runtime" | "provider"> & ApiChoice): "codex" | "openclaw" {
  if (setup.runtime !== "auto") return setup.runtime;
  return isCodexProvider(setup.provider) && apiOf(setup) === "openai-responses" ? "codex" : "openclaw";
}

/** Splits `provider/model`. An endpoint's own model names may hold a slash, so there only `codex/` is a provider. */
export function parseModelReference(reference: string, onEndpoint = false): Pick<Setup, "provider" | "model"> {
  const [, provider, model = ""] =
    (onEndpoint ? /^(?:(codex)\/)?(.*)$/is : /^(?:([^/]+)\/)?(.*)$/s).exec(reference.trim()) ?? [];
  return { model, ...(provider && { provider: provider.toLowerCase() }) };
}
