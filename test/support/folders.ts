import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

export const ROOT = join(import.meta.dirname, "..", "..");

/**
 * Not the system's temporary folder, where Codex refuses to put its helper programs. Not the checkout either, where
 * it would run git several times a turn.
 */
const SCRATCH = process.platform === "win32" ? homedir() : realpathSync("/var/tmp");

export const newFolder = () => mkdtempSync(join(SCRATCH, "turnscope-"));

export function writeFiles(dir: string, files: Record<string, string | object>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return dir;
}

export function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
