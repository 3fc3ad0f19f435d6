import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { ROOT } from "../lifecycle/installation.ts";
import { InputError } from "../lifecycle/support/errors.ts";
import { setupFromFlags } from "./options.ts";
import type { RunFlags } from "./run.ts";
import { EXIT } from "./terminal.ts";

export function electronBinary(): string {
  try {
    return createRequire(import.meta.url)("electron") as string;
  } catch {
    throw new InputError("Electron is not installed. Run `npm run setup`.");
  }
}

export async function openWindow(file: string | undefined, flags: RunFlags, hasDisplay: boolean): Promise<number> {
  if (!hasDisplay) throw new InputError("There is no display for the window. `turnscope run` works in the terminal.");
  const from = file ?? flags.from;
  const request = { setup: await setupFromFlags(flags), sessionId: flags.session, from: from && resolve(from) };
  const { ELECTRON_RUN_AS_NODE: _inherited, ...env } = process.env;
  // Chromium refuses to start its own sandbox as root.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const app = spawn(electronBinary(), [ROOT, ...asRoot], {
    stdio: "inherit",
    env: { ...env, TURNSCOPE_OPEN: JSON.stringify(request) },
  });
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => app.kill(signal));
  const [code] = (await once(app, "exit")) as [number | null];
  return code ?? EXIT.failed;
}
