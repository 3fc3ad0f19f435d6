import { mkdtempSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { requireDataFolder } from "./home.ts";

/** A new private folder in `parent`. It is named after this process, so that a later one clears away what a crash left. */
export function makeScratchFolder(parent: string): string {
  requireDataFolder(parent);
  for (const name of readdirSync(parent)) {
    if (!isRunning(Number.parseInt(name, 10))) rm(join(parent, name), { recursive: true }).catch(() => undefined);
  }
  return mkdtempSync(join(parent, `${process.pid}-`));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
