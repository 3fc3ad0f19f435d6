import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRoot, progress, run } from "./shell.js";

const SETTINGS = ["electron.vite.config.ts", "package.json", "package-lock.json", "tsconfig.json", "scripts/kit.js"];
/** Any build empties this folder, so one that was made some other way is never taken for current. */
const STAMP = inRoot("out", "main", ".built-from");

/** Of the contents: a file's time says nothing of one that was deleted, moved or restored. */
function digestOfInputs() {
  const sources = ["src", "kit"].flatMap((dir) =>
    readdirSync(inRoot(dir), { recursive: true }).map((name) => join(dir, name)),
  );
  const digest = createHash("sha256");
  for (const path of [...SETTINGS, ...sources.toSorted()]) {
    if (statSync(inRoot(path), { throwIfNoEntry: false })?.isFile())
      digest.update(`\0${path}\0`).update(readFileSync(inRoot(path)));
  }
  return digest.digest("hex");
}

export const isBuildCurrent = () => existsSync(STAMP) && readFileSync(STAMP, "utf8") === digestOfInputs();

/** Builds `out/`, unless it was built from the source as that is now. */
export function ensureBuild() {
  if (isBuildCurrent()) return;
  progress("Building");
  // Taken first, so that a file that is saved during the build counts as a change.
  const inputs = digestOfInputs();
  // Vitest sets NODE_ENV to "test", for which Vite would bundle React's development build.
  run("npm", ["run", "--silent", "build"], { env: { ...process.env, NODE_ENV: "production" } });
  writeFileSync(STAMP, inputs);
}
