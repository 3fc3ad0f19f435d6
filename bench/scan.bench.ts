import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ScanReport } from "../src/lifecycle/app/commands/scan.ts";
import { cpuMsOf, measured } from "./command.ts";
import { median, millisecondsOf, type Figure } from "./frame.ts";
import { MESSAGES_IN_200_MB, parseEachLine, writeLongSession, writeRollout } from "./sessions.ts";

const SESSIONS = 1000;
const MESSAGES = MESSAGES_IN_200_MB / 200;
/** About what fills a window of 258,400 tokens. */
const MESSAGES_PER_COMPACTION = 400;
const RUNS = 3;
const MAX_MEGABYTES = 500;

interface Cost {
  ms: number;
  cpuMs: number;
  megabytes?: number;
}

/** Half are OpenClaw's sessions and half Codex's rollouts, of 1 MB and one compaction each. */
async function writeFolder(dir: string, count: number): Promise<string[]> {
  mkdirSync(dir);
  const paths: string[] = [];
  for (let index = 0; index < count; index += 1) {
    const id = crypto.randomUUID();
    const [write, name] = index % 2 === 0 ? [writeLongSession, id] : [writeRollout, `rollout-2026-03-01-${id}`];
    paths.push(await write(join(dir, `${name}.jsonl`), MESSAGES, { compactsEvery: MESSAGES_PER_COMPACTION }));
  }
  return paths;
}

/** The whole command, from its start to its exit. It throws unless it read as many sessions as it should. */
async function scan(home: string, dir: string, toRead: number): Promise<Cost> {
  if (toRead > 0) rmSync(join(home, "scan.cache"), { force: true });
  const { stdout, ...cost } = await measured(home, "scan", dir, "--json");
  const { read, unreadable } = JSON.parse(stdout) as ScanReport;
  if (read !== toRead || unreadable.length > 0) throw new Error(`It read ${read} sessions, and not ${toRead}`);
  return cost;
}

async function parseAll(paths: string[]): Promise<Cost> {
  const before = cpuMsOf(process.resourceUsage());
  const ms = await millisecondsOf(async () => {
    for (const path of paths) await parseEachLine(path);
  });
  return { ms, cpuMs: cpuMsOf(process.resourceUsage()) - before };
}

/** The target is for the clock. CPU time, over all threads, says more on a busy machine. */
function* compared(
  what: string,
  product: Cost[],
  baseline: Cost[],
  against: string,
  atMost: number,
): Generator<Figure> {
  const medians = (key: "ms" | "cpuMs"): Pick<Figure, "product" | "baseline"> => ({
    product: median(product.map((cost) => cost[key])),
    baseline: median(baseline.map((cost) => cost[key])),
  });
  yield { what, unit: "ms", ...medians("ms"), against, atMost };
  yield { what: `${what}, CPU time`, unit: "ms", ...medians("cpuMs"), against };
}

export default async function* scanning(scratch: string): AsyncGenerator<Figure> {
  const [large, small] = [join(scratch, "large"), join(scratch, "small")];
  const paths = await writeFolder(large, SESSIONS);
  await writeFolder(small, SESSIONS / 10);
  const [parsed, first, second, tenth]: [Cost[], Cost[], Cost[], Cost[]] = [[], [], [], []];
  for (let run = 0; run < RUNS; run += 1) {
    parsed.push(await parseAll(paths));
    first.push(await scan(scratch, large, SESSIONS));
    second.push(await scan(scratch, large, 0));
    tenth.push(await scan(scratch, small, SESSIONS / 10));
  }
  yield* compared("1,000 sessions, first scan", first, parsed, "parsing each line on one core", 1.5);
  const peak = Math.max(...first.map(({ megabytes = 0 }) => megabytes));
  yield {
    what: "its peak memory",
    unit: "MB",
    product: peak,
    baseline: MAX_MEGABYTES,
    against: "the limit",
    atMost: 1,
  };
  yield* compared("second scan", second, first, "the first", 0.1);
  yield* compared("ten times the sessions", first, tenth, "a tenth of them", 12);
}
