import type { NewEntry } from "../transcript/entries.ts";
import type { Event, IndexedFile } from "./file-index.ts";
import type { LineFile } from "./line-file.ts";

/** Builds the index of one format, a little at a time. */
export interface Importer extends Disposable {
  /** The file itself comes last, after those that it goes on from. */
  readonly files: LineFile[];
  readonly warnings: string[];
  /** Of the session or the thread, as its first line gives it. */
  readonly id?: string;
  /** It begins with a copy of another session's entries. */
  readonly isFork?: boolean;
  /** The Codex threads that a session's turns ran on, as far as it has been read. */
  readonly threadIds?: ReadonlySet<string>;
  /** Reads on. False when nothing is left, until the file grows. */
  scan(): boolean;
  conversation(): IndexedFile;
  /** The history up to where the first of `later` begins, as the entries of a new transcript. */
  history(later: Event[]): { entries: NewEntry[]; warnings: string[] };
}
