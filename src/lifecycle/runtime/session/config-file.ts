import { dirname, resolve } from "node:path";
import { z } from "zod";
import { RULE_IDS } from "../../analysis/rules/index.ts";
import { configuredModel } from "../../domain/settings/providers.ts";
import { isCodexProvider, parseModelReference } from "../../domain/settings/selection.ts";
import { choice, pluginSettingsShape, setupShape, type Setup } from "../../domain/settings/setup.ts";
import { MEMORY_TOOLS } from "../../domain/turn/tool-names.ts";
import { learnSecrets } from "../../formats/openclaw/config-secrets.ts";
import { resolvePath } from "../../support/files.ts";
import { readJson5Sync } from "../../support/json-files.ts";
import { parseInput } from "../../support/validation.ts";
import { withoutUndefined } from "../../support/values.ts";
import { resolveEngineName } from "../engines/names.ts";
import { providerConfigShape, providersFromConfig, variableOf } from "./config-providers.ts";

const { shape } = setupShape;
const optionalObject = <Shape extends z.ZodRawShape>(fields: Shape): z.ZodOptional<z.ZodObject<Shape>> =>
  z.object(fields).optional();
const agentRuntime = optionalObject({ id: shape.runtime.optional() });
const nativeHookRelay = optionalObject({ events: shape.relayEvents });

/** OpenClaw's keys, of which the unknown are ignored so that a real config works, and our own under `turnscope`. */
export const configShape = z.object({
  agents: optionalObject({
    defaults: optionalObject({
      model: z.union([z.string(), z.object({ primary: z.string().optional() })]).optional(),
      models: z.record(z.string(), z.object({ agentRuntime, alias: z.string().optional() })).optional(),
      agentRuntime,
      workspace: z.string().optional(),
      memorySearch: optionalObject({ enabled: z.boolean().optional() }),
      contextTokens: shape.tokenBudget,
      compaction: optionalObject({
        timeoutSeconds: shape.compactionTimeoutSeconds.optional(),
        keepRecentTokens: z.int().nonnegative().optional(),
      }),
    }),
  }),
  models: optionalObject({
    providers: z.record(z.string(), providerConfigShape.extend({ agentRuntime })).optional(),
  }),
  memory: optionalObject({ citations: z.string().optional() }),
  messages: optionalObject({
    visibleReplies: shape.visibleReplies.optional(),
    queue: optionalObject({ mode: shape.queueMode.optional(), debounceMs: shape.queueDebounceMs.optional() }),
  }),
  tools: optionalObject({ deny: shape.deniedTools.optional() }),
  nativeHookRelay,
  plugins: optionalObject({
    slots: optionalObject({ contextEngine: shape.engine.optional(), memory: z.string().optional() }),
    load: optionalObject({ paths: shape.pluginPaths.optional() }),
    entries: z.record(z.string(), pluginSettingsShape).optional(),
  }),
  turnscope: setupShape
    .pick({
      host: true,
      projection: true,
      compaction: true,
      lightweight: true,
      modelSource: true,
      codexConfig: true,
      codexTraceRoot: true,
      hookApprovalMode: true,
      inspectPlugins: true,
      stepTimeoutSeconds: true,
      modelTimeoutSeconds: true,
      interruptGraceSeconds: true,
      quietTimeoutSeconds: true,
      approvalTimeoutSeconds: true,
      allowAlwaysSeconds: true,
    })
    .extend({ mutedRules: z.array(choice(RULE_IDS)) })
    .strict()
    .partial()
    .optional(),
});
export type Config = z.infer<typeof configShape>;

const codexShape = z.object({
  codexDynamicToolsExclude: z.array(z.string()).optional(),
  nativeHookRelay,
  appServer: optionalObject({
    command: z.string().optional(),
    url: shape.codexUrl,
    authToken: z.unknown().optional(),
    sandbox: shape.sandbox.optional(),
    approvalPolicy: shape.approvalPolicy.optional(),
    approvalsReviewer: shape.approvalsReviewer.optional(),
    serviceTier: z.string().nullish(),
    nativeHookRelay,
  }),
});

/** The settings that a config makes. Its paths are relative to `file`. */
export function setupFromConfig(config: Config, file: string): Partial<Setup> {
  const base = dirname(resolve(file));
  const { agents, messages, plugins, tools, turnscope } = config;
  const defaults = agents?.defaults;
  const { codex: codexEntry, ...entries } = plugins?.entries ?? {};
  const codexKey = `${file}: plugins.entries.codex.config`;
  const { appServer = {}, ...codex } = parseInput(codexShape, codexEntry?.config ?? {}, codexKey);
  const relay = config.nativeHookRelay ?? codex.nativeHookRelay ?? appServer.nativeHookRelay;
  const { command, url } = appServer;
  const keepRecentTokens = defaults?.compaction?.keepRecentTokens;
  const engine = plugins?.slots?.contextEngine;
  const memoryIsOff = plugins?.slots?.memory === "none" || defaults?.memorySearch?.enabled === false;
  const denied = [tools?.deny, codex.codexDynamicToolsExclude, memoryIsOff ? MEMORY_TOOLS : []].flatMap(
    (names) => names ?? [],
  );

  return withoutUndefined({
    engine: engine && resolveEngineName(engine, base),
    tokenBudget: defaults?.contextTokens,
    upkeep: keepRecentTokens === undefined ? undefined : { keepRecentTokens },
    citationsMode: config.memory?.citations,
    workspace: defaults?.workspace && resolvePath(defaults.workspace, base),
    deniedTools: denied.length > 0 ? denied : undefined,
    visibleReplies: messages?.visibleReplies,
    queueMode: messages?.queue?.mode,
    queueDebounceMs: messages?.queue?.debounceMs,
    modelSource: url ? "sign-in" : undefined,
    ...modelFromConfig(config, file),
    codexCommand: command && /[\\/]/.test(command) ? resolvePath(command, base) : command,
    codexUrl: url,
    codexTokenEnv: variableOf(appServer.authToken, `${codexKey}.appServer.authToken`),
    sandbox: appServer.sandbox,
    approvalPolicy: appServer.approvalPolicy,
    approvalsReviewer: appServer.approvalsReviewer,
    serviceTier: appServer.serviceTier ?? undefined,
    relayEvents: relay?.events,
    pluginPaths: plugins?.load?.paths?.map((path) => resolvePath(path, base)),
    plugins: Object.keys(entries).length > 0 ? entries : undefined,
    compactionTimeoutSeconds: defaults?.compaction?.timeoutSeconds,
    ...turnscope,
    codexTraceRoot: turnscope?.codexTraceRoot && resolvePath(turnscope.codexTraceRoot, base),
  });
}

/** The most specific `agentRuntime` wins: the model's, then its provider's, then the agent's. */
function modelFromConfig({ agents, models }: Config, file: string): Partial<Setup> {
  const { model: given, models: perModel, agentRuntime: ofAgent } = agents?.defaults ?? {};
  const aliases = Object.entries(perModel ?? {}).flatMap(([name, { alias }]) =>
    alias ? [[alias, name] as const] : [],
  );
  const primary = (typeof given === "object" ? given.primary : given)?.trim() ?? "";
  const reference = new Map(aliases).get(primary) ?? primary;
  const providers = models?.providers && providersFromConfig(models.providers, file);
  const { provider: providerId, model } = parseModelReference(reference);
  const provider = Object.entries(models?.providers ?? {}).find(([id]) => id.toLowerCase() === providerId)?.[1];
  const runtimes = [perModel?.[reference], perModel?.[`${providerId}/*`], provider].map((entry) => entry?.agentRuntime);

  return withoutUndefined({
    runtime: [...runtimes, ofAgent].find((runtime) => runtime?.id)?.id,
    provider: providerId,
    model: model || undefined,
    providers,
    modelAliases: aliases.length > 0 ? Object.fromEntries(aliases) : undefined,
    // The key that Codex signs in with.
    apiKeyEnv: isCodexProvider(providerId) ? providers?.[providerId ?? ""]?.apiKeyEnv : undefined,
    ...(providers && configuredModel({ providers }, reference)),
  });
}

/** `offline`: nothing will be sent, so its keys are left out, however they are written. */
export async function readConfigFile(file: string, { offline = false } = {}): Promise<Partial<Setup>> {
  const content = readJson5Sync(file);
  learnSecrets(content);
  const config = parseInput(configShape, content, file);
  for (const provider of offline ? Object.values(config.models?.providers ?? {}) : []) {
    delete provider.apiKey;
    delete provider.headers;
  }
  if (offline) delete config.plugins?.entries?.codex;
  return setupFromConfig(config, file);
}
