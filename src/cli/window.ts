import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import type { Machine } from "../lifecycle/app/commands/doctor.ts";
import { setupFromFlags } from "../lifecycle/app/commands/setup-flags.ts";
import type { OpenRequest } from "../lifecycle/app/state.ts";
import { InputError } from "../lifecycle/support/errors.ts";
import { ROOT } from "../lifecycle/support/installation.ts";
import type { RunFlags } from "./run.ts";
import { EXIT } from "./terminal.ts";

export interface WindowFlags extends RunFlags {
  pair?: string;
}

/** The launcher can also download Electron. */
export interface Desktop extends Machine {
  installElectron(): string;
}

export async function openWindow(file: string | undefined, flags: WindowFlags, desktop: Desktop): Promise<number> {
  if (!desktop.hasDisplay)
    throw new InputError(
      "There is no display for the window. `turnscope serve` shows it in a browser, also through SSH, and `turnscope run` works in the terminal.",
    );
  const { session, from, pair } = flags;
  if (file !== undefined && from !== undefined)
    throw new InputError("Give a file to look at, or --from to go on from one, but not both");
  if (file === undefined && pair !== undefined) throw new InputError("--pair needs a file to pair with");
  const request: OpenRequest = {
    setup: await setupFromFlags(flags),
    ...(file === undefined
      ? { sessionId: session, from: from && resolve(from) }
      : { file: { path: resolve(file), session, pairedWith: pair && resolve(pair) } }),
  };
  const { ELECTRON_RUN_AS_NODE: _inherited, ...env } = process.env;
  // Chromium refuses to start its own sandbox as root.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const app = spawn(desktop.electron ?? desktop.installElectron(), [ROOT, ...asRoot], {
    stdio: "inherit",
    env: { ...env, NODE_NO_WARNINGS: "1", TURNSCOPE_OPEN: JSON.stringify(request) },
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => app.kill(signal));
  const [code] = (await once(app, "exit")) as [number | null];
  return code ?? EXIT.failed;
}
