import { parseModelReference } from "../lifecycle/domain/settings/selection.ts";
import type { Setup } from "../lifecycle/domain/settings/setup.ts";
import { resolveEngineName } from "../lifecycle/runtime/engines/names.ts";
import { readConfigFile } from "../lifecycle/runtime/session/config-file.ts";
import { resolvePath } from "../lifecycle/support/files.ts";
import { withoutUndefined } from "../lifecycle/support/values.ts";

export interface SetupFlags extends Partial<
  Pick<Setup, "runtime" | "projection" | "compaction" | "baseUrl" | "model" | "tokenBudget">
> {
  engine?: string;
  hosted?: boolean;
  state?: string;
  workspace?: string;
  config?: string;
  json?: boolean;
}

function modelSourceOf({ baseUrl, hosted }: SetupFlags): Setup["modelSource"] | undefined {
  if (hosted) return "offline-hosted";
  return baseUrl === undefined ? undefined : "endpoint";
}

/** The settings of the config file, with those of the flags on top. */
export async function setupFromFlags(flags: SetupFlags): Promise<Partial<Setup>> {
  const { engine, runtime, projection, compaction, baseUrl, model, tokenBudget, state, workspace, config } = flags;
  const cwd = process.cwd();
  return {
    ...(config !== undefined && (await readConfigFile(config))),
    ...withoutUndefined({
      engine: engine && resolveEngineName(engine, cwd),
      modelSource: modelSourceOf(flags),
      pluginStateFrom: state && resolvePath(state, cwd),
      workspace: workspace && resolvePath(workspace, cwd),
      runtime,
      projection,
      compaction,
      baseUrl,
      tokenBudget,
    }),
    ...(baseUrl !== undefined && { provider: undefined }),
    ...(model !== undefined && parseModelReference(model, baseUrl !== undefined)),
  };
}
