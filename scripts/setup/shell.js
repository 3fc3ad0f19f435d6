import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** A set-up failure whose message tells the user what to do. */
export class SetupError extends Error {}

export const inRoot = (...parts) => join(root, ...parts);
export const inCache = (name) => join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "turnscope", name);

export function progress(message) {
  console.error(`▸ ${message}`);
}

/** Runs a program in view of the user and returns its exit status. */
export function attempt(command, args, options = {}) {
  // npm is a batch file on Windows, which only a shell can start.
  const shell = process.platform === "win32" && command === "npm";
  return spawnSync(command, args, { cwd: root, stdio: ["inherit", 2, 2], shell, ...options }).status ?? 1;
}

export function run(command, args, options) {
  const status = attempt(command, args, options);
  if (status !== 0) throw new SetupError(`\`${[command, ...args].join(" ")}\` failed with status ${status}.`);
}

/** A program's standard output, or undefined when it is missing or fails. */
export function output(command, args) {
  const result = spawnSync(command, args, { cwd: root, encoding: "utf8", maxBuffer: 2 ** 26 });
  return result.status === 0 ? result.stdout : undefined;
}

export const isOnPath = (command) => output("sh", ["-c", 'command -v "$0"', command]) !== undefined;

export async function exitWith(main) {
  try {
    process.exitCode = (await main()) ?? 0;
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}
