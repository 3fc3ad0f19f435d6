import type { Trace, TraceEvent } from "../lifecycle/analysis/views/trace.ts";

type Event = Omit<TraceEvent, "place">;

export const TRACE_STATES: Record<TraceEvent["state"], string> = {
  present: "present",
  "only-in-summary": "only in a summary",
  gone: "gone",
  unknown: "unknown",
};

export function turnsOf({ turn, lastTurn, upcoming }: Event): string {
  if (upcoming) return "The next turn";
  return lastTurn > turn ? `Turns ${turn} to ${lastTurn}` : `Turn ${turn}`;
}

/** How it stands now, as the rest of a sentence that begins with the text. */
export function answerOf({ events }: { events: Event[] }): string | undefined {
  const last = events.at(-1);
  if (!last) return undefined;
  const since = last.upcoming ? "from the next turn on" : `since turn ${last.turn}`;
  return {
    present: `reaches the model, ${since}.`,
    "only-in-summary": `reaches the model only in a summary, ${since}.`,
    gone: `no longer reaches the model, ${since}.`,
    unknown: `may or may not reach the model, ${since}.`,
  }[last.state];
}

export const summaryHeading = ({ state }: Event): string =>
  state === "gone" ? "The summary says instead" : "The summary";

/** What the reader must know beside the events. */
export function caveatOf({
  events,
  first,
  inferredFrom,
  mayBeMasked,
  mayBeInInstructions,
}: Pick<Trace, "inferredFrom" | "mayBeMasked" | "mayBeInInstructions"> & { events: Event[]; first?: object }):
  | string
  | undefined {
  if (events.length === 0) {
    if (mayBeMasked)
      return "It is not in the text that was stored. Credentials were masked before that, so it cannot be found if it is one.";
    if (mayBeInInstructions)
      return "No message has it. The instructions, with files such as MEMORY.md, are not on record, so it may be there.";
    return first
      ? "No request has held it so far."
      : "It is nowhere in this session. Try a shorter part of it, such as a name or a number.";
  }
  return inferredFrom && `Inferred from ${inferredFrom}, which does not hold the requests.`;
}
