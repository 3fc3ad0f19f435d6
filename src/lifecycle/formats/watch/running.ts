import { isAnswered, type Event } from "../index/file-index.ts";
import type { Run } from "../spool/spool.ts";
import { isDisposed, SILENCE_MS } from "../spool/steps.ts";
import type { ListedSession } from "./transcripts.ts";

/** After the reply OpenClaw still hands the turn to the engine, and after a failure it still writes down why. */
const WINDING_UP_MS = { unrecorded: 700, recorded: 5000 };

/**
 * Until when the last event counts as running, if nothing more is heard. A gateway that is killed says nothing, so
 * no sign of life holds for ever. `run` is the recorder's last.
 */
export function runsUntil(last: Event, run: Run | undefined, stored: ListedSession["lastRun"]): number {
  const own = last.recorded?.steps.some(({ kind }) => kind !== "hook") ? run : undefined;
  const heardAt = Math.max(last.endedAt, own?.endedAt ?? 0);
  const isOpen = last.kind === "turn" && last.status === "completed" && !isAnswered(last);
  const isOver = stored !== undefined && !stored.isRunning && stored.endedAt >= last.startedAt;
  if (own && !isDisposed(own)) {
    // Maintenance may go on in the background for long, and the turn does not wait for it.
    const isInCall = own.calls.some(({ kind, endedAt }) => endedAt === null && kind !== "maintain");
    return heardAt + (isInCall || (isOpen && !isOver) ? SILENCE_MS : WINDING_UP_MS.recorded);
  }
  if (isOpen)
    return own || isOver ? Math.max(heardAt, stored?.endedAt ?? 0) + WINDING_UP_MS.unrecorded : heardAt + SILENCE_MS;
  return last.kind === "turn" && !own && stored?.isRunning ? heardAt + WINDING_UP_MS.unrecorded : (own?.endedAt ?? 0);
}
