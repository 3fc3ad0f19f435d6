import { InputError } from "../../support/errors.ts";
import { MODEL_APIS, type ModelApiId } from "../requests/apis.ts";
import { isOffline } from "./choices.ts";
import { isCodexProvider, parseModelReference } from "./selection.ts";
import type { ModelEntry, ProviderSettings, Setup } from "./setup.ts";

/** What OpenClaw knows of these without being told. */
const VENDORS = new Map<string, { api: ModelApiId; baseUrl: string }>([
  ["openai", { api: "openai-responses", baseUrl: "https://api.openai.com/v1" }],
  ["anthropic", { api: "anthropic-messages", baseUrl: "https://api.anthropic.com" }],
  ["google", { api: "google-generative-ai", baseUrl: "https://generativelanguage.googleapis.com/v1beta" }],
  ["ollama", { api: "ollama", baseUrl: "http://127.0.0.1:11434" }],
]);

type EndpointSettings = Pick<Setup, "api" | "baseUrl">;

const addressOf = (id: string, { baseUrl }: ProviderSettings): string | undefined =>
  baseUrl ?? VENDORS.get(id)?.baseUrl;

export const providerNamed = ({ providers }: Pick<Setup, "providers">, id = ""): ProviderSettings | undefined =>
  Object.hasOwn(providers, id) ? providers[id] : undefined;

/** The variable that the entry names, or else the one named after it. A hosted vendor's goes unasked only to that vendor. */
export function keyVariableOfEntry(id: string, { apiKeyEnv, baseUrl }: ProviderSettings): string | undefined {
  const usual = usualKeyVariable(id);
  const [, vendor] = [...VENDORS].find(([name]) => name !== "ollama" && usualKeyVariable(name) === usual) ?? [];
  const isElsewhere = vendor && baseUrl && URL.parse(baseUrl)?.origin !== new URL(vendor.baseUrl).origin;
  return apiKeyEnv ?? (isElsewhere ? undefined : usual);
}

/** Which variable holds the key for the endpoint in use. */
export function keyVariableOf(setup: Setup): string | undefined {
  const entry = providerEntryOf(setup);
  return entry ? keyVariableOfEntry(setup.provider ?? "", entry) : setup.apiKeyEnv;
}

/** Every variable that may hold a model's key. */
export const keyVariablesOf = ({ apiKeyEnv, baseUrl, providers }: Setup): string[] => [
  apiKeyEnv,
  ...[
    baseUrl,
    ...Object.values(providers).flatMap((entry) => [entry.baseUrl, ...Object.values(entry.headers ?? {})]),
  ].flatMap((text) => text?.match(/(?<=\$\{)\w+(?=\})/g) ?? []),
  ...Object.entries(providers).map(([id, entry]) => entry.apiKeyEnv ?? usualKeyVariable(id)),
];

const usualKeyVariable = (id: string): string =>
  id === "google" ? "GEMINI_API_KEY" : `${id.toUpperCase().replace(/^(?=\d)|\W/g, "_")}_API_KEY`;

/** How to reach one of a provider's models. An entry is refused only here, when it is about to be used. */
function endpointSettingsOf(id: string, provider: ProviderSettings, model: string): EndpointSettings {
  if (provider.refusal) throw new InputError(provider.refusal);
  const named = provider.models?.find((each) => each.id === model)?.api ?? provider.api ?? VENDORS.get(id)?.api;
  const api = MODEL_APIS.find((known) => known === (named ?? "openai-responses"));
  if (!api) throw new InputError(`models.providers.${id}: the API "${named}" is not one of ${MODEL_APIS.join(", ")}`);
  const baseUrl = addressOf(id, provider);
  if (!baseUrl) throw new InputError(`models.providers.${id} needs a baseUrl`);
  return { api, baseUrl };
}

/** The config's entry for the endpoint in use, unless the address has been changed since. */
export function providerEntryOf(setup: Setup): ProviderSettings | undefined {
  const { provider: id = "", modelSource, baseUrl } = setup;
  const entry = providerNamed(setup, id);
  return entry && modelSource === "endpoint" && addressOf(id, entry) === baseUrl ? entry : undefined;
}

export function modelEntryOf(setup: Setup): Partial<ModelEntry> {
  const entry = providerEntryOf(setup);
  return { maxTokens: entry?.maxTokens, ...entry?.models?.find(({ id }) => id === setup.model) };
}

/** How much input the config allows the model. */
export function configuredWindowOf(setup: Setup): number | undefined {
  const { contextTokens, contextWindow } = modelEntryOf(setup);
  return contextTokens ?? contextWindow;
}

/** The settings that move a session to a model of a provider that the config gives an address. */
export function configuredModel(known: Pick<Setup, "providers">, reference: string): Partial<Setup> | undefined {
  const { provider = "", model } = parseModelReference(reference);
  const entry = providerNamed(known, provider);
  if (!entry?.baseUrl && !entry?.refusal) return undefined;
  return { provider, model, modelSource: "endpoint", ...endpointSettingsOf(provider, entry, model) };
}

/**
 * The session's set-up, but for the model that a plugin names. Requests go only where the session's own go, or to a
 * provider that the config lists, and an offline session's go nowhere.
 */
export function withModel(setup: Setup, named: string): Setup {
  const reference = Object.hasOwn(setup.modelAliases, named) ? (setup.modelAliases[named] ?? named) : named;
  const { provider = setup.provider ?? setup.modelSource, model } = parseModelReference(reference);
  const isOwn = provider === (setup.provider ?? setup.modelSource);
  const entry = providerNamed(setup, provider);
  if (isOwn) {
    const api = entry && providerEntryOf(setup) ? endpointSettingsOf(provider, entry, model).api : setup.api;
    return { ...setup, model, api };
  }
  if (isOffline(setup.modelSource)) return { ...setup, provider, model };
  if (setup.modelSource === "sign-in" && isCodexProvider(provider) && !entry?.baseUrl)
    return { ...setup, provider, model };
  if (entry) {
    const elsewhere = { modelSource: "endpoint", runtime: "openclaw", serviceTier: undefined } as const;
    return { ...setup, ...elsewhere, provider, model, ...endpointSettingsOf(provider, entry, model) };
  }
  if (setup.modelSource === "endpoint" && isCodexProvider(setup.provider)) {
    // A router's own names hold a slash, and only it knows which of them it serves.
    if (isCodexProvider(provider) && !setup.model.includes("/")) return { ...setup, provider, model };
    if (setup.provider === undefined) return { ...setup, model: reference };
  }
  throw new InputError(`the config has no models.providers.${provider}, and OpenClaw's own sign-ins are not read`);
}
