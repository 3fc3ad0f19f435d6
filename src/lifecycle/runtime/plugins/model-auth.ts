import { describeGap } from "../../domain/engine/gaps.ts";
import { keyVariableOf, keyVariableOfEntry, providerNamed } from "../../domain/settings/providers.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { addSecret } from "../../support/secrets.ts";
import { isLoopback, providerOf } from "../harness/model-access.ts";
import type { ProviderAuth } from "./protocol.ts";

/** What `runtime.modelAuth` answers. A plugin sees only the variables that it was granted, and so only those keys. */
export function authFor(setup: Setup, pluginId: string, provider: string): ProviderAuth {
  const entry = providerNamed(setup, provider);
  const isOwn = setup.modelSource === "endpoint" && provider === providerOf(setup);
  const variable = (isOwn ? keyVariableOf(setup) : keyVariableOfEntry(provider, entry ?? {})) ?? "";
  const apiKey = process.env[variable]?.trim();
  if (apiKey && setup.plugins[pluginId]?.env?.includes(variable)) {
    addSecret(apiKey);
    return { apiKey, source: `env: ${variable}`, mode: "api-key" };
  }
  const baseUrl = isOwn ? setup.baseUrl : entry?.baseUrl;
  const takesNoKey = !apiKey && (provider === "ollama" || (baseUrl !== undefined && isLoopback(baseUrl)));
  if (takesNoKey) {
    const placeholder = provider === "ollama" ? "ollama-local" : "custom-local";
    return { apiKey: placeholder, source: `models.providers.${provider}`, mode: "api-key" };
  }
  const provide = variable ? `set ${variable}` : `name a variable in models.providers.${provider}.apiKey`;
  const why = entry?.refusal ?? `${provide}, and name it in plugins.entries.${pluginId}.env`;
  throw new Error(describeGap(`The key of ${provider}`, why));
}
