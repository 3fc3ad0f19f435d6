import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../src/lifecycle/support/installation.ts";

/** Runs the built command line. It throws unless that exits with 0. */
export function turnscope(home: string, ...args: string[]): Promise<unknown> {
  const options = { env: { ...process.env, TURNSCOPE_HOME: home }, maxBuffer: Infinity };
  return promisify(execFile)(process.execPath, [join(ROOT, "bin", "turnscope.js"), ...args], options);
}
