import { getCompileCacheDir } from "node:module";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";

/** The path of a module beside `from`. The build puts its entries where this finds them too. */
export function siblingModule(from: string, name: string): string {
  return fileURLToPath(new URL(name + extname(from), from));
}

/** A worker or a child does not inherit the compile cache that a front end has switched on. This passes it on. */
export const compileCacheEnv = (): NodeJS.ProcessEnv => ({ NODE_COMPILE_CACHE: getCompileCacheDir() ?? "" });

export function startWorker(file: string): Worker {
  const env = { ...process.env, ...compileCacheEnv() };
  const worker = new Worker(file, { env, execArgv: ["--disable-warning=ExperimentalWarning"] });
  return worker.on("error", (error) => console.error(error));
}
