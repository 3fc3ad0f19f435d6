import { isAnswered, type Event } from "../index/file-index.ts";
import type { Run } from "../spool/spool.ts";
import { isDisposed, SILENCE_MS } from "../spool/steps.ts";

/** After the reply, OpenClaw still hands the turn to the engine, and then says that it is done. */
const WINDING_UP_MS = { unrecorded: 700, recorded: 5000 };

/**
 * Until when the last event counts as running, if nothing more is heard. A gateway that is killed says nothing, so
 * no sign of life holds for ever. `isRunning` is what the store says of the session.
 */
export function runsUntil(last: Event, run: Run | undefined, isRunning: boolean | undefined): number {
  const heardAt = Math.max(last.endedAt, run?.endedAt ?? 0);
  const isWaiting = last.kind === "turn" && last.status === "completed" && !isAnswered(last);
  if (run && last.recorded && run.endedAt >= last.startedAt - SILENCE_MS && !isDisposed(run)) {
    // Maintenance may go on in the background for long, and the turn does not wait for it.
    const isInCall = run.calls.some(({ kind, endedAt }) => endedAt === null && kind !== "maintain");
    return heardAt + (isInCall || (isWaiting && isRunning !== false) ? SILENCE_MS : WINDING_UP_MS.recorded);
  }
  if (last.kind !== "turn" || last.recorded?.steps.some(({ kind }) => kind === "dispose") || isRunning === false)
    return 0;
  return heardAt + (isWaiting ? SILENCE_MS : isRunning ? WINDING_UP_MS.unrecorded : 0);
}
