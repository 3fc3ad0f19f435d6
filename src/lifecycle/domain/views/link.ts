import type { ListName } from "./list-names.ts";

/** Somewhere in a recording that the window can show: an entry, one of its steps, and a row of a list. */
export interface ViewLink {
  rootId: number;
  spanId?: number;
  view: "step" | "context" | "instructions" | "request" | "request-diff" | "transcript" | "compaction" | "pins";
  /** `id` is that of the entry or span that the list belongs to. A negative `index` counts from the end. */
  row?: { list: ListName; id: number; index: number };
  /** A text there, to scroll to and highlight. */
  phrase?: string;
}

/** A row of a turn's transcript. Those that the turn added count from the end. */
export const inTranscript = (rootId: number, index: number): ViewLink => ({
  rootId,
  view: "transcript",
  row: { list: "transcript", id: rootId, index },
});
