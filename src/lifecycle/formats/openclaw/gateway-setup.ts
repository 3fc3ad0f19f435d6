import { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { z } from "zod";
import type { GatewaySetup } from "../../domain/gateway.ts";
import { pricesShape } from "../../domain/settings/prices-shape.ts";
import { foldersAround } from "../../support/files.ts";
import { fieldsOf } from "../../support/values.ts";
import { readWithIncludes } from "./includes.ts";
import { configFileOf } from "./state-paths.ts";

const tokens = z.number().positive().optional().catch(undefined);
const modelShape = z
  .object({
    id: z.string(),
    cost: pricesShape.optional().catch(undefined),
    contextWindow: tokens,
    contextTokens: tokens,
  })
  .catch({ id: "", contextWindow: undefined, contextTokens: undefined });
const providersShape = z.record(z.string(), z.object({ models: z.array(modelShape).optional() }).catch({})).catch({});
const profilesShape = z.record(z.string(), z.object({ provider: z.string(), mode: z.string() })).catch({});

export const gatewayConfigOf = (stateDir: string): Record<string, unknown> => readWithIncludes(configFileOf(stateDir));

/** For a channel, one of its accounts or one direct chat. */
const limitsHistory = (settings: unknown): boolean =>
  Object.entries(fieldsOf(settings)).some(([key, value]) =>
    /^(?:dmH|h)istoryLimit$/.test(key) ? Number(value) > 0 : limitsHistory(value),
  );

/** An agent's own `models.json` comes before the config, as in OpenClaw. */
export function gatewaySetupOf(stateDir: string, agent: string | undefined): GatewaySetup {
  const { models, auth, plugins, agents, channels } = gatewayConfigOf(stateDir);
  const own = agent === undefined ? {} : readWithIncludes(join(stateDir, "agents", agent, "agent", "models.json"));
  const providers = providersShape.parse(fieldsOf(models).providers);
  for (const [id, { models: first = [] }] of Object.entries(providersShape.parse(own.providers)))
    providers[id] = { models: [...first, ...(providers[id]?.models ?? [])] };

  const profiles = Map.groupBy(Object.values(profilesShape.parse(fieldsOf(auth).profiles)), ({ provider }) => provider);
  // Anthropic's `token` is one that a subscription gave out.
  const isSignIn = ({ provider, mode }: { provider: string; mode: string }): boolean =>
    mode === "oauth" || (mode === "token" && provider === "anthropic");
  const { contextEngine: engine } = fieldsOf(fieldsOf(plugins).slots);
  const { mode: pruning } = fieldsOf(fieldsOf(fieldsOf(agents).defaults).contextPruning);
  return {
    prices: { providers, signIns: [...profiles].flatMap(([id, all]) => (all.every(isSignIn) ? id : [])) },
    windows: Object.entries(providers).flatMap(([provider, { models: listed = [] }]) =>
      listed.map(({ id: model, contextWindow, contextTokens }) => ({ provider, model, contextWindow, contextTokens })),
    ),
    engine: typeof engine === "string" && engine !== "legacy" ? engine : undefined,
    prunes: pruning === undefined ? undefined : pruning !== "off",
    limitsHistory: limitsHistory(channels),
  };
}

/** That of the state folder that a file or a folder is in. */
export function gatewaySetupAround(path: string): GatewaySetup | undefined {
  const stateDir = foldersAround(resolve(path)).find((dir) => existsSync(configFileOf(dir)));
  const [folder, agent] = stateDir ? relative(stateDir, path).split(sep) : [];
  return stateDir === undefined ? undefined : gatewaySetupOf(stateDir, folder === "agents" ? agent : undefined);
}
