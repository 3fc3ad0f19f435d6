import { conversationOf } from "../../analysis/conversation/conversation.ts";
import type { Match } from "../../analysis/views/search.ts";
import { traceOf, type Trace, type TraceEvent } from "../../analysis/views/trace.ts";
import { InputError } from "../../support/errors.ts";
import { fileOrRecording, readWhole, type FileOptions, type Surroundings } from "./read-whole.ts";

/** What `trace --json` prints. */
export interface TraceReport extends Omit<Trace, "first" | "events"> {
  first?: Omit<Match, "place">;
  events: Omit<TraceEvent, "place">[];
  warnings: string[];
}

const unplaced = <T extends { place: unknown }>({ place: _place, ...rest }: T): Omit<T, "place"> => rest;

export function trace(text: string, name: string, options: FileOptions, around: Surroundings): Promise<TraceReport> {
  if (text.trim() === "") throw new InputError("Give a text to trace, such as a name, a path or a number");
  return readWhole(fileOrRecording(name, around.home), options, around, ({ source, status }) => {
    const { first, events, ...rest } = traceOf(conversationOf(source), { text });
    return { ...rest, first: first && unplaced(first), events: events.map(unplaced), warnings: status.warnings };
  });
}
