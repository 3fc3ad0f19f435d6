import { InvalidArgumentError, Option, type Command } from "commander";
import { MODEL_APIS } from "../lifecycle/domain/requests/apis.ts";

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function wholeNumber(text: string): number {
  if (!/^(?:\d+|\d{1,3}(?:[,_]\d{3})+)$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text.replace(/[,_]/g, ""));
}

export function amount(text: string): number {
  if (!/^\$?(?:\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("Expected an amount, such as 2.50.");
  return Number(text.replace("$", ""));
}

export function share(text: string): number {
  const value = /^[\d.]+%?$/.test(text) ? Number(text.replace("%", "")) / (text.endsWith("%") ? 100 : 1) : NaN;
  if (!(value <= 1)) throw new InvalidArgumentError("Expected a share, such as 0.8 or 80%.");
  return value;
}

export function withModelFlags(command: Command): Command {
  return command
    .option("--base-url <url>", "an endpoint in place of the offline model; the key is $OPENAI_API_KEY")
    .addOption(
      new Option(
        "--api <name>",
        "what the endpoint speaks, by default the first; the key is in its vendor's variable",
      ).choices(MODEL_APIS),
    )
    .addOption(
      new Option("--hosted", "have the offline model behave as OpenAI's hosted service does").conflicts("baseUrl"),
    )
    .option("--model <name>", "the model's name, or provider/name")
    .option("--config <file>", "a JSON5 config, with OpenClaw's key names")
    .option("--json", "print one JSON object on stdout; progress goes to stderr");
}

export function withSetupFlags(command: Command): Command {
  return withModelFlags(command)
    .option(
      "--host <id>",
      "whose lifecycle the engine gets: spec, openclaw, or by default auto, by its durable markers",
    )
    .option("--runtime <id>", "codex, openclaw or auto")
    .option("--projection <mode>", "per-turn, thread-bootstrap or structured, in place of what the engine asks for")
    .option("--compaction <policy>", "engine-first or native-only")
    .option("--token-budget <tokens>", "the engine's budget; by default the model's window", wholeNumber)
    .option("--state <dir>", "start a plugin from a copy of this state folder")
    .option("--workspace <dir>", "Codex's working folder; by default a scratch folder");
}

export function withFileFlags(command: Command): Command {
  return command
    .option("--session <id|key>", "which session of OpenClaw's store; by default the newest")
    .option("--pair <file>", "the session's Codex rollout (repeat it for several), or the rollout's session", collect)
    .option("--json", "print one JSON object on stdout");
}

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}
