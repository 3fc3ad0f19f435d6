import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { resolvePath } from "../../support/files.ts";

export const usualStateDir = (): string => resolve(process.env.OPENCLAW_STATE_DIR || join(homedir(), ".openclaw"));

export const isStateFolder = (path: string): boolean =>
  ["agents", "openclaw.json"].some((name) => existsSync(join(path, name)));

export function configFileOf(stateDir: string): string {
  const { OPENCLAW_CONFIG_PATH: named } = process.env;
  return named && stateDir === usualStateDir() ? resolvePath(named, ".") : join(stateDir, "openclaw.json");
}
