import type { Match } from "../../analysis/views/search.ts";
import type { Trace, TraceEvent } from "../../analysis/views/trace.ts";
import { traceAcrossResets } from "../../analysis/worker/key-trace.ts";
import { InputError } from "../../support/errors.ts";
import { snapshotsDirIn } from "../../support/installation.ts";
import { fileOrRecording, readWhole, type FileOptions, type Surroundings } from "./read-whole.ts";

/** A trace without the links that only the window can follow. */
export interface PlainTrace extends Omit<Trace, "first" | "events" | "earlier"> {
  first?: Omit<Match, "place">;
  events: Omit<TraceEvent, "place">[];
  earlier?: PlainTrace & { session: string };
}

/** What `trace --json` prints. */
export type TraceReport = PlainTrace & { warnings: string[] };

const unplaced = <T extends { place: unknown }>({ place: _place, ...rest }: T): Omit<T, "place"> => rest;

const plain = ({ first, events, earlier, ...rest }: Trace): PlainTrace => ({
  ...rest,
  first: first && unplaced(first),
  events: events.map(unplaced),
  earlier: earlier && { ...plain(earlier), session: earlier.session },
});

export async function trace(
  text: string,
  name: string,
  options: FileOptions,
  around: Surroundings,
): Promise<TraceReport> {
  if (text.trim() === "") throw new InputError("Give a text to trace, such as a name, a path or a number");
  return readWhole(fileOrRecording(name, around.home), options, around, async (file) => ({
    ...plain(await traceAcrossResets(file, text, snapshotsDirIn(around.home), around.signal)),
    warnings: file.status.warnings,
  }));
}
