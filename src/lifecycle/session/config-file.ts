import { dirname, resolve } from "node:path";
import { z } from "zod";
import { resolveEngineName, resolvePath } from "../plugins/source.ts";
import { InputError, parseInput } from "../support/errors.ts";
import { readJson5 } from "../support/files.ts";
import { withoutUndefined } from "../support/values.ts";
import { pluginSettingsShape, setupShape, type Setup } from "./setup.ts";

const { shape } = setupShape;
const optionalObject = <Shape extends z.ZodRawShape>(fields: Shape): z.ZodOptional<z.ZodObject<Shape>> =>
  z.object(fields).optional();
const agentRuntime = optionalObject({ id: shape.runtime.optional() });

/** OpenClaw's keys, of which the unknown are ignored so that a real config works, and our own under `turnscope`. */
export const configShape = z.object({
  agents: optionalObject({
    defaults: optionalObject({
      model: z.union([z.string(), z.object({ primary: z.string().optional() })]).optional(),
      models: z.record(z.string(), z.object({ agentRuntime })).optional(),
      workspace: z.string().optional(),
      contextTokens: shape.tokenBudget,
      compaction: optionalObject({ timeoutSeconds: shape.compactionTimeoutSeconds.optional() }),
    }),
  }),
  models: optionalObject({
    providers: z
      .record(z.string(), z.object({ baseUrl: z.string().optional(), apiKey: z.unknown().optional(), agentRuntime }))
      .optional(),
  }),
  memory: optionalObject({ citations: z.string().optional() }),
  plugins: optionalObject({
    slots: optionalObject({ contextEngine: shape.engine.optional() }),
    load: optionalObject({ paths: shape.pluginPaths.optional() }),
    entries: z.record(z.string(), pluginSettingsShape).optional(),
  }),
  turnscope: z
    .strictObject({
      projection: shape.projection,
      compaction: shape.compaction,
      modelSource: shape.modelSource,
      codexConfig: shape.codexConfig,
      inspectPlugins: shape.inspectPlugins,
      mutedRules: shape.mutedRules,
      stepTimeoutSeconds: shape.stepTimeoutSeconds,
      interruptGraceSeconds: shape.interruptGraceSeconds,
      quietTimeoutSeconds: shape.quietTimeoutSeconds,
    })
    .partial()
    .optional(),
});
export type Config = z.infer<typeof configShape>;

const appServerShape = optionalObject({
  command: z.string().optional(),
  url: shape.codexUrl,
  sandbox: shape.sandbox.optional(),
});

/** The settings that a config makes. Its paths are relative to `file`. */
export function setupFromConfig(config: Config, file: string): Partial<Setup> {
  const base = dirname(resolve(file));
  const defaults = config.agents?.defaults;
  const { codex, ...entries } = config.plugins?.entries ?? {};
  const appServer = parseInput(
    appServerShape,
    codex?.config?.appServer,
    `${file}: plugins.entries.codex.config.appServer`,
  );
  const engine = config.plugins?.slots?.contextEngine;

  const modelRef = typeof defaults?.model === "object" ? defaults.model.primary : defaults?.model;
  const [, providerId = "", model] = /^(?:([^/]+)\/)?(.+)$/.exec(modelRef ?? "") ?? [];
  const provider = config.models?.providers?.[providerId];

  return withoutUndefined({
    engine: engine && resolveEngineName(engine, base),
    runtime: defaults?.models?.[modelRef ?? ""]?.agentRuntime?.id ?? provider?.agentRuntime?.id,
    tokenBudget: defaults?.contextTokens,
    citationsMode: config.memory?.citations,
    workspace: defaults?.workspace && resolvePath(defaults.workspace, base),
    modelSource: provider?.baseUrl ? "endpoint" : appServer?.url ? "sign-in" : undefined,
    model,
    baseUrl: provider?.baseUrl,
    apiKeyEnv: keyVariableOf(provider?.apiKey, `${file}: models.providers.${providerId}.apiKey`),
    codexCommand:
      appServer?.command && /[\\/]/.test(appServer.command) ? resolvePath(appServer.command, base) : appServer?.command,
    codexUrl: appServer?.url,
    sandbox: appServer?.sandbox,
    pluginPaths: config.plugins?.load?.paths?.map((path) => resolvePath(path, base)),
    plugins: Object.keys(entries).length > 0 ? entries : undefined,
    compactionTimeoutSeconds: defaults?.compaction?.timeoutSeconds,
    ...config.turnscope,
  });
}

/** Sessions store their settings, so a key is only ever named, never given. */
function keyVariableOf(apiKey: unknown, where: string): string | undefined {
  if (apiKey === undefined) return undefined;
  const name = typeof apiKey === "string" ? /^\$\{(\w+)\}$/.exec(apiKey)?.[1] : undefined;
  if (!name) throw new InputError(`${where} must name an environment variable, as in "\${OPENAI_API_KEY}"`);
  return name;
}

export async function readConfigFile(file: string): Promise<Partial<Setup>> {
  return setupFromConfig(await readJson5(file, configShape), file);
}
