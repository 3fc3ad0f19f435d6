import { SessionManager } from "../lifecycle/runtime/session/manager.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { catchInterruption, progress } from "./terminal.ts";

/** Runs a command with a host that is closed whatever happens. */
export async function withHost(
  work: (host: SessionManager, interrupted: AbortSignal) => Promise<number>,
): Promise<number> {
  const host = new SessionManager(defaultHome(), { onWarning: progress });
  try {
    return await work(host, catchInterruption());
  } finally {
    await host.close();
  }
}
