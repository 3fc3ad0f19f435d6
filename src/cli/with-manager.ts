import { SessionManager } from "../lifecycle/runtime/session/manager.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { keepHeapsSmall } from "../lifecycle/support/spawn.ts";
import { catchInterruption, progress } from "./terminal.ts";

/** Runs a command with a manager that is closed whatever happens. */
export async function withManager(
  work: (manager: SessionManager, interrupted: AbortSignal) => Promise<number>,
): Promise<number> {
  keepHeapsSmall();
  const manager = new SessionManager(defaultHome(), { onWarning: progress });
  try {
    return await work(manager, catchInterruption());
  } finally {
    await manager.close();
  }
}
