import { parseCommand } from "../../domain/turn/commands.ts";
import { firstWhere } from "../../support/basics.ts";
import { isAnswered, opaqueCompaction, type Compaction, type Event, type Item } from "../index/file-index.ts";
import type { Run } from "./spool.ts";
import { setupOfRun, stepsOfRun } from "./steps.ts";

// OpenClaw runs one thing at a time in a session, and the recorder shares its clock. So time says what a run was for.

/** A hook fires, and a command is written down, no later than this after what it is about. */
const NEAR_MS = 60_000;
const ELSEWHERE = { title: "Engine calls outside any turn", outcome: "The transcript has no turn for them." };

const has = ({ calls }: Run, ...kinds: string[]): boolean => calls.some(({ kind }) => kinds.includes(kind));
const isHook = (run: Run): boolean => has(run, "hook");
const isUncommitted = (run: Run): boolean =>
  has(run, "dispose") && !has(run, "commitTurn", "afterTurn", "ingestBatch", "ingest");
const isCompaction = (run: Run): boolean => has(run, "compact") && !has(run, "assemble");

function triggerOf(run: Run): Compaction["trigger"] {
  const call = isCompaction(run) ? run.calls.find(({ kind }) => kind === "compact") : undefined;
  const { trigger } = Object(call?.outline().context) as { trigger?: unknown };
  return typeof trigger !== "string" ? undefined : trigger === "manual" ? trigger : "auto";
}

/** Where in `events` the first one is that had not ended at `time`. */
const firstAfter = (events: Event[], time: number): number =>
  firstWhere(events.length, (at) => (events[at] as Event).endedAt >= time);

/** The event that a run was for. `until` is when the next run began. */
function ownerOf(events: Event[], run: Run, until: number): Event | undefined {
  const at = firstAfter(events, run.startedAt);
  const [earlier, next] = [events[at - 1], events[at]];
  if (isHook(run)) {
    const isNear = earlier && run.startedAt - earlier.endedAt < (next?.startedAt ?? Infinity) - run.startedAt;
    return isNear ? earlier : next;
  }
  if (isCompaction(run)) {
    const isItsOwn =
      next?.kind === "compaction" || (next?.kind === "change" && parseCommand(next.title)?.name === "compact");
    return isItsOwn && next.endedAt < Math.min(until, run.endedAt + NEAR_MS) ? next : undefined;
  }
  const later = events.slice(at, at + 3).find(({ kind }) => kind === "turn");
  if (later && later.startedAt < until && later.startedAt <= run.endedAt + (has(run, "dispose") ? 0 : NEAR_MS))
    return later;
  // A turn that failed, or still runs, ends with its prompt.
  const isWaiting = earlier?.kind === "turn" && !isAnswered(earlier) && run.startedAt - earlier.endedAt < NEAR_MS;
  return isWaiting ? earlier : undefined;
}

/** For a run that left nothing in the transcript. It stands just after `previous`. */
function eventFor(run: Run, previous: Event): Event {
  const last: Item = (previous.kind === "turn" && previous.items.at(-1)) || previous.opening;
  const opening = { ...last, start: last.start + 1, length: 0, time: run.startedAt };
  const compaction = { ...opaqueCompaction("engine", opening, previous.before), endedAt: run.endedAt };
  return isCompaction(run) ? compaction : { ...compaction, kind: "change", isCommand: true, ...ELSEWHERE };
}

/** Gives each event the recorded calls that were made for it, and adds events for those that the transcript does not show. */
export function withRuns(events: Event[], runs: Run[], now: number): Event[] {
  const owned = new Map<Event, Run[]>();
  const added = new Map<Event, Event[]>();
  const engineRuns = runs.filter((run) => !isHook(run));
  const nextStarts = new Map(engineRuns.map((run, at) => [run, engineRuns[at + 1]?.startedAt]));

  for (const run of runs) {
    let owner = ownerOf(events, run, nextStarts.get(run) ?? Infinity);
    const previous = events[firstAfter(events, run.startedAt) - 1];
    if (!owner && previous) added.set(previous, [...(added.get(previous) ?? []), (owner = eventFor(run, previous))]);
    if (owner) owned.set(owner, [...(owned.get(owner) ?? []), run]);
  }

  const recorded = (event: Event): Event => {
    const own = owned.get(event);
    if (!own) return event;
    const setup = Object.assign({}, ...own.map(setupOfRun)) as ReturnType<typeof setupOfRun>;
    const asked =
      event.kind === "change" && own.some(isCompaction) && opaqueCompaction("engine", event.opening, event.before);
    const startedAt = Math.min(event.startedAt, ...own.filter(isCompaction).map((run) => run.startedAt));
    const trigger = asked ? "manual" : own.map(triggerOf).find(Boolean);
    const isStopped =
      event.kind === "turn" && event.status === "completed" && !isAnswered(event) && own.every(isUncommitted);
    return {
      ...(asked || event),
      ...(trigger && { trigger }),
      ...(isStopped && { status: "interrupted" as const }),
      startedAt,
      recorded: { steps: own.flatMap((run) => stepsOfRun(run, now)), setup },
    };
  };
  return events.flatMap((event) => [event, ...(added.get(event) ?? [])]).map(recorded);
}
