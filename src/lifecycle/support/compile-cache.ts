import { getCompileCacheDir } from "node:module";

/** A worker or a child does not inherit the compile cache that a front end has switched on. This passes it on. */
export const compileCacheEnv = (): NodeJS.ProcessEnv => ({ NODE_COMPILE_CACHE: getCompileCacheDir() ?? "" });
