import { USUAL_KEY_VARIABLES } from "../../domain/requests/apis.ts";
import { configuredModel } from "../../domain/settings/providers.ts";
import { parseModelReference } from "../../domain/settings/selection.ts";
import { DEFAULT_SETUP, type Setup } from "../../domain/settings/setup.ts";
import { resolveEngineName } from "../../runtime/engines/names.ts";
import { readConfigFile } from "../../runtime/session/config-file.ts";
import { InputError } from "../../support/errors.ts";
import { resolvePath } from "../../support/files.ts";
import { withoutUndefined } from "../../support/values.ts";

export interface SetupFlags extends Partial<
  Pick<Setup, "host" | "runtime" | "projection" | "compaction" | "baseUrl" | "api" | "model" | "tokenBudget">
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

function modelFromFlags(flags: SetupFlags, { providers = {} }: Partial<Setup>): Partial<Setup> {
  const { baseUrl, api, model } = flags;
  if (api && baseUrl === undefined) throw new InputError("--api needs --base-url");
  const named = model === undefined ? {} : parseModelReference(model, baseUrl !== undefined);
  if (baseUrl !== undefined) {
    const spoken = api ?? DEFAULT_SETUP.api;
    return { provider: undefined, ...named, api: spoken, apiKeyEnv: USUAL_KEY_VARIABLES[spoken] };
  }
  return (model && !flags.hosted && configuredModel({ providers }, model)) || named;
}

/** The settings of the config file, with those of the flags on top. */
export async function setupFromFlags(flags: SetupFlags, reading?: { offline?: boolean }): Promise<Partial<Setup>> {
  const { engine, host, runtime, projection, compaction, baseUrl, tokenBudget, state, workspace, config } = flags;
  const cwd = process.cwd();
  const configured = config === undefined ? {} : await readConfigFile(config, reading);
  return {
    ...configured,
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
    ...modelFromFlags(flags, configured),
  };
}

/** As `setupFromFlags`, with the defaults for what they leave open. */
export async function wholeSetupFromFlags(flags: SetupFlags): Promise<Setup> {
  return { ...DEFAULT_SETUP, ...(await setupFromFlags(flags)) };
}
