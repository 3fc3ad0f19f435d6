import { z } from "zod";
import { modelEntryShape, setupShape, type ProviderSettings } from "../../domain/settings/setup.ts";
import { hasKeyInQuery, isSecretName } from "../../support/credentials.ts";
import { InputError } from "../../support/errors.ts";
import { parseInput } from "../../support/validation.ts";
import { isRecord, withoutUndefined } from "../../support/values.ts";

/** What OpenClaw's docs have users write for a server that takes no key. */
const PLACEHOLDER_KEYS = new Set<unknown>(["ollama-local", "lmstudio-local", "custom-local"]);

const tokens = modelEntryShape.shape.maxTokens.catch(undefined);
const modelShape = modelEntryShape.pick({ id: true, api: true, reasoning: true, cost: true }).extend({
  contextWindow: tokens,
  contextTokens: tokens,
  maxTokens: tokens,
  params: z.object({ num_ctx: tokens }).optional(),
});

/** An entry of OpenClaw's `models.providers`. */
export const providerConfigShape = z.object({
  api: z.string().optional(),
  baseUrl: z.string().optional(),
  apiKey: z.unknown().optional(),
  headers: z.record(z.string(), z.unknown()).optional(),
  maxTokens: tokens,
  models: z.array(modelShape).optional().catch(undefined),
});
type ProviderConfig = z.infer<typeof providerConfigShape>;

/** Sessions store their settings, so a key is only ever named, never given. */
export function variableOf(secret: unknown, where: string): string | undefined {
  if (secret === undefined) return undefined;
  const written = isRecord(secret) && secret.source === "env" ? `\${${String(secret.id)}}` : secret;
  const [, name, bare] =
    /^\$\{(\w+)\}$|^([A-Z][A-Z_]*_API_KEY)$/.exec(typeof written === "string" ? written : "") ?? [];
  if (name ?? bare) return name ?? bare;
  throw new InputError(`${where} must name an environment variable, as in "\${OPENAI_API_KEY}"`);
}

function headerOf(name: string, value: unknown, where: string): string {
  const isShown = typeof value === "string" && (!isSecretName(name) || /^(?:\w+ )?\$\{\w+\}$/.test(value));
  return isShown ? value : `\${${variableOf(value, `${where}.headers.${name}`)}}`;
}

function settingsOf(config: ProviderConfig, where: string): ProviderSettings {
  const { api, apiKey, headers, maxTokens, models } = config;
  const baseUrl = parseInput(setupShape.shape.baseUrl, config.baseUrl || undefined, `${where}.baseUrl`);
  if (hasKeyInQuery(baseUrl))
    throw new InputError(`${where}.baseUrl must name its key's variable, as in "?key=\${GEMINI_API_KEY}"`);
  return withoutUndefined({
    api,
    baseUrl,
    apiKeyEnv: PLACEHOLDER_KEYS.has(apiKey) ? undefined : variableOf(apiKey, `${where}.apiKey`),
    headers:
      headers &&
      Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, headerOf(name, value, where)])),
    maxTokens,
    models: models?.map(({ params, ...model }) => withoutUndefined({ ...model, numCtx: params?.num_ctx })),
  });
}

/** A real config lists providers that a session never uses, so one that cannot be used keeps only the reason why. */
export function providersFromConfig(
  configs: Record<string, ProviderConfig>,
  file: string,
): Record<string, ProviderSettings> {
  const entries = Object.entries(configs).map(([name, config]): [string, ProviderSettings] => {
    const id = name.toLowerCase();
    try {
      return [id, settingsOf(config, `${file}: models.providers.${id}`)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return [id, { refusal: error.message }];
    }
  });
  return Object.fromEntries(entries);
}
