import type { LineFile } from "../index/line-file.ts";
import type { Readable, StoredSession } from "../index/status.ts";

export interface ListedSession extends StoredSession {
  agent: string;
  /** Changes whenever its transcript, or whether it runs, does. */
  version: string;
  /** When we first saw that version, by our own clock. */
  seenAt: number;
  /** Of a session in a file, which has no `entryCount`. */
  bytes?: number;
  /** What the store says. That lags: a prompt is written seconds before its run counts as begun. */
  lastRun?: { isRunning: boolean; endedAt: number };
  keptIn: Transcripts;
}

/** Either it must be read anew, or it has grown. The new lines take the place of any from `voidFrom` on. */
export type CaughtUp = "rewritten" | { voidFrom?: number };

/** A session's lines in a file that only grows. */
export interface FollowedLines extends Readable {
  /** Which of the session's rows a line is, where they are not the same. */
  rowAt?(position: number): number;
  /** `read` is what has been scanned of it so far. */
  catchUp(read?: LineFile): Promise<CaughtUp>;
  /** Removes a private file. */
  discard?(): void;
}

/** Where one agent keeps its sessions. */
export interface Transcripts {
  /** The same list for as long as nothing changes, and then it costs next to nothing. */
  list(): Promise<ListedSession[]>;
  /** `scratch` names a private file, for lines that cannot be read in place. */
  follow(sessionId: string, scratch: () => string): FollowedLines;
}
