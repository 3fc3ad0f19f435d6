import { execFile, execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { textOf, toolCallsOf } from "../src/lifecycle/domain/engine/messages.ts";
import { sum } from "../src/lifecycle/support/basics.ts";
import { ROOT } from "../src/lifecycle/support/installation.ts";
import { inventedMessages, writeInventedSession } from "../src/lifecycle/workflows/evaluate/invented-session.ts";
import { turnscope } from "./command.ts";
import { writePassThrough } from "./engines.ts";
import { median, millisecondsOf, type Figure } from "./frame.ts";

/** With files of this size, 88 turns are 900 KB and 286 model calls: about a real day of coding. */
const [TURNS, SIZE] = [88, 90];
const BUDGET = ["--token-budget", "64000"];
const MAX_MEGABYTES = 1024;
const SAMPLE_MS = 100;

/** The same turns as a scenario. A plugin's tool returns each result, which is quicker than a command in a sandbox. */
function writeScenario(dir: string): string {
  const steps: { say: string; model: object[] }[] = [];
  const results: string[] = [];
  for (const message of inventedMessages(TURNS, SIZE)) {
    const [call] = toolCallsOf(message);
    const action = call
      ? { tool: "recorded", arguments: { at: results.length, ...(call.arguments as object) } }
      : undefined;
    if (message.role === "user") steps.push({ say: textOf(message), model: [] });
    else if (message.role === "toolResult") results.push(textOf(message));
    else steps.at(-1)?.model.push(action ?? { text: textOf(message) });
  }
  const [tool, scenario] = [join(dir, "recorded.mjs"), join(dir, "scenario.json5")];
  const spec = `name: "recorded", description: "A recorded result", parameters: { type: "object" }`;
  writeFileSync(
    tool,
    `const results = ${JSON.stringify(results)};
    export default (api) => api.registerTool({ ${spec}, execute: async (_id, { at }) => results[at] });`,
  );
  writeFileSync(scenario, JSON.stringify({ config: { plugins: { load: { paths: [tool] } } }, steps }));
  return scenario;
}

/** Of the command and its plugins' processes together. */
async function peakMegabytes(home: string, args: string[]): Promise<number> {
  const options = { env: { ...process.env, TURNSCOPE_HOME: home }, maxBuffer: Infinity };
  const running = promisify(execFile)(process.execPath, [join(ROOT, "bin", "turnscope.js"), ...args], options);
  let peak = 0;
  using _sampling = setInterval(() => {
    const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" })
      .split("\n")
      .map((line) => line.trim().split(/\s+/).map(Number));
    const ours = rows.filter((row) => row.slice(0, 2).includes(running.child.pid ?? NaN));
    peak = Math.max(peak, sum(ours, ([, , kilobytes = 0]) => kilobytes) / 1024);
  }, SAMPLE_MS);
  await running;
  return peak;
}

export default async function* evaluating(scratch: string): AsyncGenerator<Figure> {
  const engine = ["--engine", writePassThrough(scratch)];
  const day = await writeInventedSession(join(scratch, "day.jsonl"), { turns: TURNS, size: SIZE });
  const long = await writeInventedSession(join(scratch, "long.jsonl"), { turns: TURNS * 10, size: SIZE });
  const timeOf = (...args: string[]): Promise<number> =>
    millisecondsOf(() => turnscope(scratch, ...args, ...engine, ...BUDGET));

  const modelled = median([
    await timeOf("evaluate", day),
    await timeOf("evaluate", day),
    await timeOf("evaluate", day),
  ]);
  const real = await timeOf("run", writeScenario(scratch));
  const what = `${TURNS} turns through a pass-through plugin`;
  yield { what, unit: "ms", product: modelled, baseline: real, against: "real Codex", atMost: 0.1 };
  const tenTimes = await timeOf("evaluate", long);
  yield {
    what: "ten times the turns",
    unit: "ms",
    product: tenTimes,
    baseline: modelled,
    against: `${TURNS} turns`,
    atMost: 15,
  };

  const sweeps = ["--sweep", "tokenBudget=32k,64k,128k", "--sweep", "projection=per-turn,structured"];
  const peak = await peakMegabytes(scratch, ["evaluate", day, ...engine, ...sweeps]);
  yield {
    what: "peak memory with six set-ups",
    unit: "MB",
    product: peak,
    baseline: MAX_MEGABYTES,
    against: "the limit",
    atMost: 1,
  };
}
