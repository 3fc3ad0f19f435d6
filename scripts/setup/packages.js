import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { bundledNode } from "../../bin/runtime.js";
import { inRoot, progress, run, SetupError } from "./shell.js";

const STAMP = inRoot("node_modules", ".turnscope-lockfile");
const PROTOCOL_TYPES = inRoot("src", "lifecycle", "runtime", "harness", "codex", "generated");

/** Installs the npm packages when the lockfile has changed, and Codex's protocol types with them. */
export function ensurePackages() {
  const lockfile = createHash("sha256")
    .update(readFileSync(inRoot("package-lock.json")))
    .digest("hex");
  if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== lockfile) {
    progress("Installing npm packages (about 1 GB, with two versions of Codex)");
    // Electron's own download would fail the whole install where it is unreachable.
    const env = { ...process.env, ELECTRON_SKIP_BINARY_DOWNLOAD: "1", TURNSCOPE_SETTING_UP: "1" };
    run("npm", ["ci", "--include=dev", "--include=optional", "--no-audit", "--loglevel=error"], { env });
    if (!bundledNode()) {
      throw new SetupError("The `node` package has no binary: npm must be allowed to run its install script.");
    }
    rmSync(PROTOCOL_TYPES, { recursive: true, force: true });
    writeFileSync(STAMP, lockfile);
  }
  ensureProtocolTypes();
}

export function ensureProtocolTypes() {
  if (existsSync(PROTOCOL_TYPES)) return;
  progress("Generating Codex's protocol types");
  const codex = inRoot("node_modules", "@openai", "codex", "bin", "codex.js");
  const scratchHome = inRoot("node_modules", "@openai");
  run(process.execPath, [codex, "app-server", "generate-ts", "--experimental", "--out", PROTOCOL_TYPES], {
    env: { ...process.env, CODEX_HOME: scratchHome },
  });
}
