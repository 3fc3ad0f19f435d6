import type { CallRecord } from "../../domain/calls.ts";
import { isAnswered, type Event, type IndexedFile, type Turn } from "../index/file-index.ts";
import { promptAt } from "./prompts.ts";

/** OpenClaw stamps a message when it is sent or when it is mirrored, and Codex when its turn runs. */
const CLOCK_SLACK_MS = 5 * 60_000;
/** How many of the nearest turns are compared by their text. */
const MAX_CANDIDATES = 8;

const isTurn = (event: Event): event is Turn => event.kind === "turn";

/** Finds the thread's turn for each of the session's: by Codex's id for it where that names only one, else by likeness. */
function matchTurns(ours: Turn[], theirs: Turn[]): Map<Turn, Turn> {
  const [oursById, theirsById] = [ours, theirs].map((turns) => Map.groupBy(turns, ({ turnId }) => turnId));
  const exact = new Map<Turn, Turn>();
  for (const [id, [turn, another]] of oursById ?? []) {
    const [match, rival] = (id && theirsById?.get(id)) || [];
    if (turn && match && !another && !rival) exact.set(turn, match);
  }
  const taken = new Set([...exact].flat());
  const isLeft = (turn: Turn): boolean => !taken.has(turn);
  return new Map([...exact, ...matchAlike(ours.filter(isLeft), theirs.filter(isLeft))]);
}

/** Finds, in order, the thread's turn for each of the session's: one near in time that ends in the same words. */
function matchAlike(ours: Turn[], theirs: Turn[]): Map<Turn, Turn> {
  const matches = new Map<Turn, Turn>();
  let next = 0;
  for (const turn of ours) {
    while ((theirs[next]?.endedAt ?? Infinity) < turn.startedAt - CLOCK_SLACK_MS) next += 1;
    const near = theirs
      .slice(next, next + MAX_CANDIDATES)
      .filter(({ startedAt }) => startedAt <= turn.endedAt + CLOCK_SLACK_MS);
    const words = near.length > 0 ? promptAt(turn.prompt).trim() : "";
    const gap = ({ startedAt, endedAt }: Turn): number =>
      Math.max(0, startedAt - turn.endedAt, turn.startedAt - endedAt);
    const [match] = near
      .filter(({ prompt }) => words !== "" && promptAt(prompt).includes(words))
      .toSorted((a, b) => gap(a) - gap(b));
    if (!match) continue;
    matches.set(turn, match);
    next = theirs.indexOf(match, next) + 1;
  }
  return matches;
}

/** The rollout has each call, and the transcript has OpenClaw's name for their provider. */
function callsOnThread({ calls = [] }: Turn, { provider, calls: mirrored = [] }: Turn): CallRecord[] {
  const isCovered = mirrored.some((call) => call.isCovered);
  return calls.length === 0
    ? mirrored.filter(({ sent }) => sent)
    : calls.map((call) => ({ ...call, provider, isCovered: isCovered || call.isCovered }));
}

/** A fork repeats the events of its parent, which may be among them too. */
function eventsOfAll(rollouts: IndexedFile[]): Event[] {
  const events = rollouts.flatMap((rollout) => rollout.events);
  if (rollouts.length === 1) return events;
  const keyOf = (event: Event): string =>
    [event.kind, event.kind !== "change" && event.threadId, event.startedAt, event.opening.start].join();
  const distinct = new Map(events.map((event) => [keyOf(event), event]));
  return [...distinct.values()].toSorted((a, b) => a.startedAt - b.startedAt);
}

/**
 * A session and the rollouts of its Codex threads on one timeline. A turn that is in both shows the session's messages
 * with Codex's prompt, counts and compactions. Whatever only one of them has goes in by its time.
 */
export function pair(
  session: IndexedFile,
  rollouts: IndexedFile[],
): { conversation: IndexedFile; pairedTurns: number } {
  // History that was put into the thread looks like turns, but no model ran for it.
  const ran = eventsOfAll(rollouts).filter(
    (event) => !isTurn(event) || event.requests.length > 0 || event.status !== "completed",
  );
  const matches = matchTurns(session.events.filter(isTurn), ran.filter(isTurn));
  const matched = new Set<Event>(matches.values());

  // The rollout says what a compaction kept, where the session has only a note of it.
  const isTold = (event: Event): boolean =>
    event.kind === "compaction" && event.isOpaque === true && threads.has(event.threadId);
  const threads = new Set(ran.map((event) => event.kind !== "change" && event.threadId));

  const others = ran.filter((event) => !matched.has(event)).toReversed();
  const events: Event[] = [];
  for (const event of session.events.filter((each) => !isTold(each))) {
    const unsummed = event.calls?.filter(({ sumOf }) => sumOf === undefined || !threads.has(sumOf));
    const codex = isTurn(event) ? matches.get(event) : undefined;
    const { startedAt } = codex ?? event;
    while ((others.at(-1)?.startedAt ?? Infinity) < startedAt) events.push(others.pop() as Event);
    if (codex && isTurn(event)) {
      const { requests, compactions, threadId, contextWindow, status, error } = codex;
      // Of a turn that failed on Codex, the session may have no more than the prompt.
      const outcome = status !== "completed" && !isAnswered(event) && { status, error: error ?? event.error };
      const calls = [...(unsummed ?? []).filter(({ sent }) => !sent), ...callsOnThread(codex, event)];
      events.push({ ...event, ...outcome, onThread: codex, requests, calls, compactions, threadId, contextWindow });
    } else events.push(unsummed?.length === event.calls?.length ? event : { ...event, calls: unsummed });
  }
  return { conversation: { ...session, events: [...events, ...others.toReversed()] }, pairedTurns: matches.size };
}
