#!/usr/bin/env node
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import module from "node:module";
import { fileURLToPath } from "node:url";
import { ensureElectron, findElectron } from "../scripts/setup/electron.js";
import { ensureNode } from "../scripts/setup/node.js";
import { exitWith } from "../scripts/setup/shell.js";
import { ensureSystemPackages } from "../scripts/setup/system.js";
import { hasDisplay } from "./runtime.js";

const cli = new URL("../out/main/cli.js", import.meta.url);

function installElectron() {
  ensureSystemPackages({ virtualDisplay: false });
  return ensureElectron();
}

/** Runs this file again on Node 24. The channel closes however the launcher ends, which no signal handler can promise. */
function relaunch() {
  const options = { stdio: ["inherit", "inherit", "inherit", "ipc"], env: { ...process.env, TURNSCOPE_LAUNCHED: "1" } };
  const child = spawn(ensureNode(), [fileURLToPath(import.meta.url), ...process.argv.slice(2)], options);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code) => (process.exitCode = code ?? 1));
}

function endWithLauncher() {
  delete process.env.TURNSCOPE_LAUNCHED;
  const end = () => process.kill(process.pid, "SIGTERM");
  if (!process.connected) return end();
  process.once("disconnect", end);
  return process.channel.unref();
}

if (!existsSync(cli)) {
  console.error("Turnscope is not built yet. Run `npm run setup` in its folder.");
  process.exitCode = 2;
} else if (Number.parseInt(process.versions.node, 10) >= 24) {
  if (process.env.TURNSCOPE_LAUNCHED) endWithLauncher();
  module.enableCompileCache();
  const { main } = await import(cli.href);
  process.exitCode = await main(process.argv.slice(2), { hasDisplay, electron: findElectron(), installElectron });
} else {
  await exitWith(relaunch);
}
