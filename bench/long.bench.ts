import { writePassThrough } from "./engines.ts";
import type { Figure } from "./frame.ts";
import { prompt } from "./repeated-turns.ts";
import { watchedRun, type RunCost } from "./watched-run.ts";

// Turnscope's own CPU time and memory over a long session, in which the offline model counts and Codex does not.

const [EARLY, LATE] = [30, 300];
/** The turns on either side of one that are averaged with it. */
const AROUND = 10;
const MAX_MEGABYTES = 400;

const cpuMsAt = ({ cpuMsByTurn }: RunCost, turn: number): number =>
  ((cpuMsByTurn[turn + AROUND - 1] ?? NaN) - (cpuMsByTurn[turn - AROUND - 1] ?? NaN)) / (2 * AROUND);

function growth(mode: string, cost: RunCost, atMost: number): Figure {
  const times = { product: cpuMsAt(cost, LATE), baseline: cpuMsAt(cost, EARLY) };
  return { what: `CPU time of turn ${LATE} under ${mode}`, unit: "ms", ...times, against: `turn ${EARLY}`, atMost };
}

function memory(what: string, { ownMegabytes }: RunCost, atMost?: number): Figure {
  const sizes = { product: ownMegabytes, baseline: MAX_MEGABYTES };
  return { what: `peak memory ${what}`, unit: "MB", ...sizes, against: "the limit under legacy", atMost };
}

export default async function* long(scratch: string): AsyncGenerator<Figure> {
  const run = (turns: number, ...flags: string[]): Promise<RunCost> =>
    watchedRun(
      scratch,
      Array.from({ length: turns }, (_unused, turn) => prompt(turn)),
      ...flags,
    );
  const legacy = await run(1000);
  yield growth("legacy", legacy, 1.2);
  yield memory("over 1,000 turns under legacy", legacy, 1);

  const engine = ["--engine", writePassThrough(scratch), "--projection"];
  yield growth("structured", await run(LATE + AROUND, ...engine, "structured"), 1.2);
  // The prompt has the whole history, so it grows as the turns do.
  const perTurn = await run(LATE + AROUND, ...engine, "per-turn");
  yield growth("per-turn", perTurn, LATE / EARLY);
  yield memory(`over ${LATE} turns under per-turn`, perTurn);
}
