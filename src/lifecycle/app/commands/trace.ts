import { conversationOf } from "../../analysis/conversation/conversation.ts";
import type { Match } from "../../analysis/views/search.ts";
import { traceOf, type Trace, type TraceEvent } from "../../analysis/views/trace.ts";
import type { FileStatus } from "../../formats/index/status.ts";
import { InputError } from "../../support/errors.ts";
import { fileOrRecording, readWhole, type FileOptions, type Surroundings } from "./read-whole.ts";

/** What `trace --json` prints. */
export interface TraceReport extends Omit<Trace, "first" | "events"> {
  first?: Omit<Match, "place">;
  events: Omit<TraceEvent, "place">[];
  /** Where the session never had the text: the newest of its key's earlier sessions that did. */
  earlier?: TraceReport & { session: string };
  warnings: string[];
}

const unplaced = <T extends { place: unknown }>({ place: _place, ...rest }: T): Omit<T, "place"> => rest;

const isFound = ({ first, events }: TraceReport): boolean => first !== undefined || events.length > 0;

/** Newest first. */
function earlierSessionsOf({ session, sessions = [] }: FileStatus): string[] {
  const at = sessions.findIndex(({ id }) => id === session);
  const key = sessions[at]?.key;
  return key ? sessions.slice(at + 1).flatMap((each) => (each.key === key ? each.id : [])) : [];
}

export async function trace(
  text: string,
  name: string,
  options: FileOptions,
  around: Surroundings,
): Promise<TraceReport> {
  if (text.trim() === "") throw new InputError("Give a text to trace, such as a name, a path or a number");
  const traceIn = (chosen: FileOptions): Promise<{ report: TraceReport; status: FileStatus; turns: number }> =>
    readWhole(fileOrRecording(name, around.home), chosen, around, ({ source, status }) => {
      const conversation = conversationOf(source);
      const { first, events, ...rest } = traceOf(conversation, { text });
      const report = {
        ...rest,
        first: first && unplaced(first),
        events: events.map(unplaced),
        warnings: status.warnings,
      };
      return { report, status, turns: conversation.turns.length };
    });

  const { report, status, turns } = await traceIn(options);
  for (const session of isFound(report) ? [] : earlierSessionsOf(status)) {
    const { report: earlier } = await traceIn({ session });
    if (!isFound(earlier)) continue;
    const cause = `It was last in ${session}, and its key has since begun a new session`;
    const gone = { state: "gone", turn: 1, lastTurn: turns, cause, blame: "input" } as const;
    return {
      ...report,
      mayBeInInstructions: undefined,
      events: turns > 0 ? [gone] : [],
      earlier: { ...earlier, session },
    };
  }
  return report;
}
