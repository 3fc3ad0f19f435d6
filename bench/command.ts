import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { MEGABYTE } from "../src/lifecycle/support/bytes.ts";
import { ROOT } from "../src/lifecycle/support/installation.ts";
import { millisecondsOf } from "./frame.ts";

/** Runs the built command line. It throws unless that exits with 0. */
export function turnscope(home: string, ...args: string[]): Promise<unknown> {
  const options = { env: { ...process.env, TURNSCOPE_HOME: home }, maxBuffer: Infinity };
  return promisify(execFile)(process.execPath, [join(ROOT, "bin", "turnscope.js"), ...args], options);
}

export interface Measured {
  ms: number;
  /** Over all its threads. */
  cpuMs: number;
  megabytes: number;
  stdout: string;
}

export const cpuMsOf = ({ userCPUTime, systemCPUTime }: NodeJS.ResourceUsage): number =>
  (userCPUTime + systemCPUTime) / 1000;

/** The same, with what it took from its start to its exit. */
export async function measured(home: string, ...args: string[]): Promise<Measured> {
  const usageFile = join(home, "usage.json");
  const probe = pathToFileURL(join(import.meta.dirname, "usage.js")).href;
  const options = { env: { ...process.env, TURNSCOPE_HOME: home, USAGE_FILE: usageFile }, maxBuffer: Infinity };
  let stdout = "";
  const ms = await millisecondsOf(async () => {
    ({ stdout } = await promisify(execFile)(
      process.execPath,
      ["--import", probe, join(ROOT, "bin", "turnscope.js"), ...args],
      options,
    ));
  });
  const usage = JSON.parse(readFileSync(usageFile, "utf8")) as NodeJS.ResourceUsage;
  return { ms, cpuMs: cpuMsOf(usage), megabytes: (usage.maxRSS * 1024) / MEGABYTE, stdout };
}
