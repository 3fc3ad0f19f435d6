import { parseModelReference } from "../../domain/settings/selection.ts";
import { DEFAULT_SETUP, type Setup } from "../../domain/settings/setup.ts";
import { resolveEngineName } from "../../runtime/engines/names.ts";
import { readConfigFile } from "../../runtime/session/config-file.ts";
import { resolvePath } from "../../support/files.ts";
import { withoutUndefined } from "../../support/values.ts";

export interface SetupFlags extends Partial<
  Pick<Setup, "host" | "runtime" | "projection" | "compaction" | "baseUrl" | "model" | "tokenBudget">
> {
  engine?: string;
  hosted?: boolean;
  state?: string;
  workspace?: string;
  config?: string;
}

function modelSourceOf({ baseUrl, hosted }: SetupFlags): Setup["modelSource"] | undefined {
  if (hosted) return "offline-hosted";
  return baseUrl === undefined ? undefined : "endpoint";
}

/** The settings of the config file, with those of the flags on top. */
export async function setupFromFlags(flags: SetupFlags): Promise<Partial<Setup>> {
  const { engine, host, runtime, projection, compaction, baseUrl, model, tokenBudget, state, workspace, config } =
    flags;
  const cwd = process.cwd();
  return {
    ...(config !== undefined && (await readConfigFile(config))),
    ...withoutUndefined({
      engine: engine && resolveEngineName(engine, cwd),
      modelSource: modelSourceOf(flags),
      pluginStateFrom: state && resolvePath(state, cwd),
      workspace: workspace && resolvePath(workspace, cwd),
      host,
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

/** As `setupFromFlags`, with the defaults for what they leave open. */
export async function wholeSetupFromFlags(flags: SetupFlags): Promise<Setup> {
  return { ...DEFAULT_SETUP, ...(await setupFromFlags(flags)) };
}
