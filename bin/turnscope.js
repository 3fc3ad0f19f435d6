#!/usr/bin/env node
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import module from "node:module";
import { fileURLToPath } from "node:url";
import { ensureElectron, findElectron } from "../scripts/setup/electron.js";
import { ensureSystemPackages } from "../scripts/setup/system.js";
import { bundledNode, hasDisplay } from "./runtime.js";

const cli = new URL("../out/main/cli.js", import.meta.url);

function refuse(message) {
  console.error(message);
  process.exitCode = 2;
}

function installElectron() {
  ensureSystemPackages({ virtualDisplay: false });
  return ensureElectron();
}

if (!existsSync(cli)) {
  refuse("Turnscope is not built yet. Run `npm run setup` in its folder.");
} else if (Number.parseInt(process.versions.node, 10) >= 24) {
  module.enableCompileCache();
  const { main } = await import(cli.href);
  process.exitCode = await main(process.argv.slice(2), { hasDisplay, electron: findElectron(), installElectron });
} else if (bundledNode()) {
  const child = spawn(bundledNode(), [fileURLToPath(import.meta.url), ...process.argv.slice(2)], { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code) => (process.exitCode = code ?? 1));
} else {
  refuse("Turnscope needs Node 24. Use that, or install again and let npm run the `node` package's install script.");
}
