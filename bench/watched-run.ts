import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { sum } from "../src/lifecycle/support/basics.ts";
import { ROOT } from "../src/lifecycle/support/installation.ts";

// What `turnscope run` costs while it runs, as Linux's /proc tells it.

const MS_PER_TICK = 10;
const SAMPLE_MS = 50;

export interface RunCost {
  /** Of Turnscope's own process, in all its threads: by the end of each turn, and in all. */
  cpuMsByTurn: number[];
  cpuMs: number;
  /** The peak of its own process, and the sum of the peaks of all that it started too. */
  ownMegabytes: number;
  megabytes: number;
}

function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    // The process has just ended.
    return [];
  }
}

const fieldsIn = (pid: number, file: string): string[] =>
  orNone(() => readFileSync(`/proc/${pid}/${file}`, "utf8").match(/\S+/g) ?? []);
const cpuMsOf = (pid: number): number => sum(fieldsIn(pid, "stat").slice(13, 15), Number) * MS_PER_TICK;
const childrenOf = (pid: number): number[] =>
  orNone(() => readdirSync(`/proc/${pid}/task`)).flatMap((task) => fieldsIn(pid, `task/${task}/children`).map(Number));

/** Says each of `steps` in a new home. It throws unless all of them complete. */
export async function watchedRun(scratch: string, steps: string[], ...flags: string[]): Promise<RunCost> {
  const home = mkdtempSync(join(scratch, "home-"));
  const scenario = join(home, "scenario.json");
  writeFileSync(scenario, JSON.stringify({ steps }));
  const child = spawn(process.execPath, [join(ROOT, "bin", "turnscope.js"), "run", scenario, "--json", ...flags], {
    env: { ...process.env, TURNSCOPE_HOME: home },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const { pid = 0 } = child;
  const peaks = new Map<number, number>();
  const cpuMsByTurn: number[] = [];
  let [cpuMs, lastLine] = [0, ""];

  function notePeaks(of: number): void {
    const status = fieldsIn(of, "status");
    // Between its fork and its exec, a child shows its parent's memory, so the last reading counts.
    if (status.includes("VmHWM:")) peaks.set(of, Number(status[status.indexOf("VmHWM:") + 1]) / 1024);
    childrenOf(of).forEach(notePeaks);
  }
  using _sampling = setInterval(() => {
    notePeaks(pid);
    cpuMs = Math.max(cpuMs, cpuMsOf(pid));
  }, SAMPLE_MS);
  createInterface(child.stderr).on("line", (line) => {
    if (line.startsWith("> ")) cpuMsByTurn.push(cpuMsOf(pid));
    lastLine = line || lastLine;
  });
  const [status] = (await once(child, "close")) as [number | null];
  if (status !== 0) throw new Error(`The run ended with status ${status}: ${lastLine}`);
  return { cpuMsByTurn, cpuMs, ownMegabytes: peaks.get(pid) ?? NaN, megabytes: sum([...peaks.values()], Number) };
}
