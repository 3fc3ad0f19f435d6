import { getCompileCacheDir } from "node:module";
import { constants, getPriority, setPriority } from "node:os";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Worker, type ResourceLimits } from "node:worker_threads";

/** The path of a module beside `from`. The build puts its entries where this finds them too. */
export function siblingModule(from: string, name: string): string {
  return fileURLToPath(new URL(name + (from.endsWith(".ts") ? ".ts" : ".js"), from));
}

/** A worker or a child does not inherit the compile cache that a front end has switched on. This passes it on. */
export const compileCacheEnv = (): NodeJS.ProcessEnv => ({ NODE_COMPILE_CACHE: getCompileCacheDir() ?? "" });

/** Left to itself, V8 lets the short-lived garbage of each busy thread take up to 200 MB. */
export const SEMI_SPACE_MB = 4;

export function startWorker(file: string, limits?: ResourceLimits): Worker {
  const resourceLimits = { maxYoungGenerationSizeMb: 3 * SEMI_SPACE_MB, ...limits };
  const env = { ...process.env, ...compileCacheEnv() };
  const worker = new Worker(file, { env, resourceLimits, execArgv: ["--disable-warning=ExperimentalWarning"] });
  return worker.on("error", (error) => console.error(error));
}

/** Lets other work go first when cores are few. On Linux, 0 stands for the calling thread and not its process. */
export function lowerPriority(pid: number): void {
  try {
    setPriority(pid, Math.max(getPriority(pid), constants.priority.PRIORITY_BELOW_NORMAL));
  } catch {
    // It has ended already, or the system does not allow this. Only speed is at stake.
  }
}

/**
 * For a command that makes much garbage. Its main thread's room for short-lived garbage stops growing, and every thread
 * collects its old garbage when that is half of what is alive, and not three times as much.
 */
export function keepHeapsSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=50");
}

/** The same, except that the workers that it starts have their room from the start. */
export function keepMainHeapSmall(): void {
  keepHeapsSmall();
  // Every core has a reader, so helpers would only wait for one.
  setFlagsFromString("--no-parallel-scavenge");
  setFlagsFromString(`--min-semi-space-size=${2 * SEMI_SPACE_MB}`);
}
