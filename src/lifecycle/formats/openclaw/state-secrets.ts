import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { messageOf } from "../../support/errors.ts";
import { foldersAround, whileUnchanged } from "../../support/files.ts";
import { readJson5Sync } from "../../support/json-files.ts";
import { isRecord } from "../../support/values.ts";
import { learnSecrets } from "./config-secrets.ts";
import { configFileOf } from "./state-paths.ts";

/** The copies that OpenClaw keeps of its config still have the keys that were in use when older turns ran. */
const COPIES = [".last-good", ".bak", ".bak.1", ".bak.2", ".bak.3", ".bak.4"];

const KEPT_FILES = 1000;

function includesIn(value: unknown): string[] {
  if (!isRecord(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    key === "$include" ? [item].flat().map(String) : includesIn(item),
  );
}

const learnFrom = whileUnchanged((file, stamp): { stamp: string; includes: string[]; fault?: string } => {
  if (stamp === "") return { stamp, includes: [] };
  try {
    const content = basename(file) === ".env" ? { env: parseEnv(readFileSync(file, "utf8")) } : readJson5Sync(file);
    learnSecrets(content);
    return { stamp, includes: includesIn(content).map((path) => resolve(dirname(file), path)) };
  } catch (error) {
    return { stamp, includes: [], fault: `Its secrets may show unmasked, since ${messageOf(error)}` };
  }
}, KEPT_FILES);

export interface StateSecrets {
  /** Changes whenever the secrets may have. */
  version: string;
  warnings: string[];
}

/** From now on, the secrets of the state folder that a path is in are masked, wherever a session quotes them. */
export function learnSecretsAround(path: string): StateSecrets {
  const folders = [...foldersAround(resolve(path)), ...(existsSync(path) ? foldersAround(realpathSync(path)) : [])];
  const stateDirs = [...new Set(folders)].filter((dir) => existsSync(configFileOf(dir)));
  const inUse = new Set(stateDirs.flatMap((dir) => [configFileOf(dir), join(dir, ".env")]));
  // The set grows as it is gone through.
  for (const file of inUse) for (const included of learnFrom(file).includes) inUse.add(included);
  for (const dir of stateDirs) for (const suffix of COPIES) learnFrom(configFileOf(dir) + suffix);
  const all = Array.from(inUse, (file) => learnFrom(file));
  return { version: all.map(({ stamp }) => stamp).join(), warnings: all.flatMap(({ fault }) => fault ?? []) };
}
