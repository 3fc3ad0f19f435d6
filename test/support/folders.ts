import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const ROOT = join(import.meta.dirname, "..", "..");

/** Not in the system's temporary folder, where Codex refuses to put its helper programs. */
export function newFolder() {
  const parent = join(ROOT, ".test-homes");
  mkdirSync(parent, { recursive: true });
  return mkdtempSync(join(parent, "t-"));
}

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
