import { existsSync, globSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { pluginSettingsShape, type Setup } from "../../../domain/settings/setup.ts";
import { gatewayConfigOf, gatewaySetupOf } from "../../../formats/openclaw/gateway-setup.ts";
import { agentOfFile, asSeenHere, configFileOf, isStateFolder } from "../../../formats/openclaw/state-paths.ts";
import { learnSecretsAround } from "../../../formats/openclaw/state-secrets.ts";
import { readPluginSource, type PluginSource } from "../../../formats/plugin/source.ts";
import { readJson5Sync } from "../../../support/json-files.ts";
import { lenientObject } from "../../../support/validation.ts";
import { withoutUndefined } from "../../../support/values.ts";
import type { Input } from "../sources.ts";
/** Where OpenClaw keeps the plugins that it has installed. */
const MANIFESTS = ["extensions/*/openclaw.plugin.json", "npm/{,projects/*/}node_modules/{*,@*/*}/openclaw.plugin.json"];
export const USUAL_PRUNING_MINUTES = 5;
const MINUTES: Record<string, number> = { ms: 1 / 60_000, s: 1 / 60, m: 1, h: 60, d: 1440 };

const heartbeat = lenientObject({ isolatedSession: z.boolean().optional() });
const configShape = z.object({
  agents: lenientObject({
    defaults: lenientObject({
      heartbeat,
      compaction: lenientObject({
        keepRecentTokens: z.number().optional(),
        memoryFlush: lenientObject({ enabled: z.boolean().optional() }),
      }),
      contextPruning: lenientObject({ mode: z.string().optional(), ttl: z.string().optional() }),
    }),
  }),
  models: lenientObject({
    providers: z.record(
      z.string(),
      z.object({ api: z.string().optional(), models: z.array(z.object({ id: z.string() })).optional() }),
    ),
  }),
  plugins: lenientObject({
    allow: z.array(z.string()).optional(),
    load: lenientObject({ paths: z.array(z.string()).optional() }),
    slots: lenientObject({ contextEngine: z.string().optional(), memory: z.string().optional() }),
    entries: z.record(z.string(), pluginSettingsShape.catch({})).optional(),
  }),
});
export type GatewayConfig = z.infer<typeof configShape>;

/** An OpenClaw's state folder, as far as an evaluation starts from it. No plugin's code has run. */
export interface Gateway {
  stateDir: string;
  configFile: string;
  config: GatewayConfig;
  /** The id of the engine that it runs, and the engines that it has. */
  slot: string;
  engines: PluginSource[];
  /** Its prices and upkeep, and its settings for any engine. */
  setup: Pick<Setup, "providers" | "plugins" | "upkeep">;
}

async function enginesIn(stateDir: string, { plugins }: GatewayConfig): Promise<PluginSource[]> {
  const named = (plugins?.load?.paths ?? []).map((path) => asSeenHere(path, stateDir));
  const installed = globSync(MANIFESTS, { cwd: stateDir }).map((file) => dirname(join(stateDir, file)));
  const sources = await Promise.all(
    [...named, ...installed].map((path) => readPluginSource(path).catch(() => undefined)),
  );
  const engines = sources.flatMap((source) =>
    source && ([source.kind].flat().includes("context-engine") || source.id === plugins?.slots?.contextEngine)
      ? source
      : [],
  );
  return engines.filter(({ id }, at) => engines.findIndex((each) => each.id === id) === at);
}

function upkeepIn({ agents, plugins }: GatewayConfig): Setup["upkeep"] {
  const { compaction, contextPruning, heartbeat: beats } = agents?.defaults ?? {};
  const [, amount, unit = "m"] = /^([\d.]+)\s*(ms|[smhd])?$/.exec(contextPruning?.ttl ?? "") ?? [];
  const minutes = amount ? Number(amount) * (MINUTES[unit] ?? 1) : USUAL_PRUNING_MINUTES;
  return withoutUndefined({
    keepRecentTokens: compaction?.keepRecentTokens,
    flushesMemory:
      compaction?.memoryFlush?.enabled !== false &&
      plugins?.slots?.memory !== "none" &&
      (!plugins?.allow?.length || plugins.allow.includes("memory-core") || plugins.slots?.memory !== undefined),
    prunesAfterMs: contextPruning?.mode === "cache-ttl" ? minutes * 60_000 : undefined,
    isolatesHeartbeats: beats?.isolatedSession,
  });
}

/** The state folder of the gateway that all the inputs are of, if there is one. */
export function gatewayFolderOf(inputs: Input[]): string | undefined {
  const folderOf = ({ path }: Input): string | undefined =>
    !existsSync(path) ? undefined : isStateFolder(path) ? resolve(path) : agentOfFile(resolve(path))?.stateDir;
  const [stateDir, ...others] = new Set(inputs.map(folderOf));
  return stateDir && others.length === 0 && existsSync(configFileOf(stateDir)) ? stateDir : undefined;
}

export async function gatewayOf(inputs: Input[]): Promise<Gateway | undefined> {
  const stateDir = gatewayFolderOf(inputs);
  if (!stateDir) return undefined;
  const configFile = configFileOf(stateDir);
  // A config that cannot be read would pass for one with nothing in it.
  readJson5Sync(configFile);
  learnSecretsAround(stateDir);
  const config = configShape.parse(gatewayConfigOf(stateDir));
  const { providers } = gatewaySetupOf(stateDir, undefined).prices;
  return {
    stateDir,
    configFile,
    config,
    slot: config.plugins?.slots?.contextEngine ?? "legacy",
    engines: await enginesIn(stateDir, config),
    setup: { providers, plugins: config.plugins?.entries ?? {}, upkeep: upkeepIn(config) },
  };
}
