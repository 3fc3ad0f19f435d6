import { InvalidArgumentError, type Command } from "commander";
import { parseModelReference } from "../lifecycle/harness/selection.ts";
import { resolveEngineName, resolvePath } from "../lifecycle/plugins/source.ts";
import { readConfigFile } from "../lifecycle/session/config-file.ts";
import type { Setup } from "../lifecycle/session/setup.ts";
import { withoutUndefined } from "../lifecycle/support/values.ts";

export interface SetupFlags extends Partial<
  Pick<Setup, "runtime" | "projection" | "compaction" | "baseUrl" | "model" | "tokenBudget">
> {
  engine?: string;
  state?: string;
  workspace?: string;
  config?: string;
  json?: boolean;
}

function wholeNumber(text: string): number {
  if (!/^(?:\d+|\d{1,3}(?:[,_]\d{3})+)$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text.replace(/[,_]/g, ""));
}

export function withModelFlags(command: Command): Command {
  return command
    .option("--base-url <url>", "a Responses endpoint in place of the offline model; the key is $OPENAI_API_KEY")
    .option("--model <name>", "the model's name, or provider/name")
    .option("--config <file>", "a JSON5 config, with OpenClaw's key names")
    .option("--json", "print one JSON object on stdout; progress goes to stderr");
}

export function withSetupFlags(command: Command): Command {
  return withModelFlags(command)
    .option("--runtime <id>", "codex, openclaw or auto")
    .option("--projection <mode>", "per-turn, thread-bootstrap or structured, in place of what the engine asks for")
    .option("--compaction <policy>", "engine-first or native-only")
    .option("--token-budget <tokens>", "the engine's budget; by default the model's window", wholeNumber)
    .option("--state <dir>", "start a plugin from a copy of this state folder")
    .option("--workspace <dir>", "Codex's working folder; by default a scratch folder");
}

/** The settings of the config file, with those of the flags on top. */
export async function setupFromFlags(flags: SetupFlags): Promise<Partial<Setup>> {
  const { engine, runtime, projection, compaction, baseUrl, model, tokenBudget, state, workspace, config } = flags;
  const cwd = process.cwd();
  return {
    ...(config !== undefined && (await readConfigFile(config))),
    ...withoutUndefined({
      engine: engine && resolveEngineName(engine, cwd),
      modelSource: baseUrl === undefined ? undefined : ("endpoint" as const),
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
