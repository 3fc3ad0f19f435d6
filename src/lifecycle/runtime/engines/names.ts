import { existsSync } from "node:fs";
import { resolvePath } from "../../support/files.ts";
import { BUILTIN_ENGINES } from "./index.ts";

/** A built-in engine's id, an absolute path, or else the name as given, which may be an id that a plugin registers. */
export function resolveEngineName(name: string, base: string): string {
  if (BUILTIN_ENGINES.has(name.toLowerCase())) return name.toLowerCase();
  const path = resolvePath(name, base);
  return existsSync(path) || /^[.~]|^[^@].*[\\/]/.test(name) ? path : name;
}
