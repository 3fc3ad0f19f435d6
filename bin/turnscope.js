#!/usr/bin/env node
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { bundledNode, hasDisplay } from "./runtime.js";

const cli = new URL("../out/main/cli/index.js", import.meta.url);

if (!existsSync(cli) || !existsSync(bundledNode)) {
  console.error("Turnscope is not built yet. Run `npm run setup` in its folder.");
  process.exitCode = 2;
} else if (Number.parseInt(process.versions.node, 10) >= 24) {
  const { main } = await import(cli.href);
  process.exitCode = await main(process.argv.slice(2), { hasDisplay });
} else {
  const child = spawn(bundledNode, [fileURLToPath(import.meta.url), ...process.argv.slice(2)], { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code) => (process.exitCode = code ?? 1));
}
