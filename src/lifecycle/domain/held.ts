import type { Sized } from "./sized.ts";

// What a file's index knows of a model's context, with nothing read.

export interface ItemReader {
  text(item: Sized): string;
  /** Tells cheaply whether an item may hold a text. It never wrongly says no. */
  prefilter(text: string): (item: Sized) => boolean;
}

/** The doubt about a change that only a later request can settle. */
export const UNTOLD = "The next request will tell";

/** Something changed the context and left no record of how. */
export interface Doubt {
  /** A whole sentence, without its full stop. */
  cause: string;
  /** About how much went, where the provider's counts tell. */
  tokens?: number;
  /** The context may also hold what the file has dropped. */
  isBlind?: boolean;
  /** Whether an item may have gone. */
  covers(item: Sized): boolean;
}

export interface HeldItems {
  /** They are those of Codex's thread, and not of a transcript. */
  ofThread: boolean;
  /** What every request of a thread begins with: its instructions and its tools. */
  fixed: Sized[];
  /** The first `length` of `items`. Turns share that list, which only grows. */
  earlier: { items: Sized[]; length: number };
  /** What the turn itself added. */
  own: Sized[];
  /** `earlier` is what a compaction during the turn left. */
  isResumed: boolean;
  doubt?: Doubt;
  reader: ItemReader;
}
