import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { UsageReport } from "../src/lifecycle/app/commands/usage.ts";
import { ROOT } from "../src/lifecycle/support/installation.ts";
import { writeBilledSessions } from "./billed-sessions.ts";
import { measured, type Measured } from "./command.ts";
import { median, millisecondsOf, type Figure } from "./frame.ts";

const SESSIONS = 1050;
const RUNS = 3;
const MAX_MEGABYTES = 300;

/** It is given no home but the scratch folder, and is told to fetch no prices. */
async function ccusage(home: string): Promise<{ ms: number; tokens: number }> {
  const program = join(ROOT, "node_modules", "ccusage", "src", "cli.js");
  let stdout = "";
  const ms = await millisecondsOf(async () => {
    ({ stdout } = await promisify(execFile)(process.execPath, [program, "daily", "--offline", "--json"], {
      env: { HOME: home },
    }));
  });
  return { ms, tokens: (JSON.parse(stdout) as { totals: { totalTokens: number } }).totals.totalTokens };
}

export default async function* billing(scratch: string): AsyncGenerator<Figure> {
  writeBilledSessions(scratch, SESSIONS);
  const [theirs, first, second]: [number[], Measured[], Measured[]] = [[], [], []];
  const usage = (): Promise<Measured> =>
    measured(scratch, "usage", join(scratch, ".openclaw"), join(scratch, ".codex"), "--json");
  for (let run = 0; run < RUNS; run += 1) {
    const { ms, tokens } = await ccusage(scratch);
    theirs.push(ms);
    rmSync(join(scratch, "usage.cache"), { force: true });
    first.push(await usage());
    second.push(await usage());
    const { inputTokens, outputTokens } = (JSON.parse(second.at(-1)?.stdout ?? "") as UsageReport).totals;
    if (inputTokens + outputTokens !== tokens)
      throw new Error(`It counted ${inputTokens + outputTokens} tokens, and ccusage ${tokens}`);
  }
  const against = { unit: "ms", baseline: median(theirs), against: "ccusage" };
  yield {
    what: "1 GB of sessions by day, the first time",
    product: median(first.map(({ ms }) => ms)),
    ...against,
    atMost: 3,
  };
  yield { what: "the second time", product: median(second.map(({ ms }) => ms)), ...against, atMost: 1 };
  const peak = Math.max(...[...first, ...second].map(({ megabytes }) => megabytes));
  yield {
    what: "its peak memory",
    unit: "MB",
    product: peak,
    baseline: MAX_MEGABYTES,
    against: "the limit",
    atMost: 1,
  };
}
