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
