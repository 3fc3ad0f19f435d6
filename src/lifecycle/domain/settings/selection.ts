import type { Setup } from "./setup.ts";

/** The providers that the Codex harness claims. With none named, the offline model and an endpoint are its too. */
const CODEX_PROVIDERS = new Set([undefined, "codex", "openai", "openai-codex"]);

export function harnessIdFor({ runtime, provider }: Pick<Setup, "runtime" | "provider">): "codex" | "openclaw" {
  if (runtime !== "auto") return runtime;
  return CODEX_PROVIDERS.has(provider) ? "codex" : "openclaw";
}

/** Splits `provider/model`. An endpoint's own model names may hold a slash, so there only `codex/` is a provider. */
export function parseModelReference(reference: string, onEndpoint = false): Pick<Setup, "provider" | "model"> {
  const [, provider, model = ""] =
    (onEndpoint ? /^(?:(codex)\/)?(.*)$/is : /^(?:([^/]+)\/)?(.*)$/s).exec(reference.trim()) ?? [];
  return { model, ...(provider && { provider: provider.toLowerCase() }) };
}
