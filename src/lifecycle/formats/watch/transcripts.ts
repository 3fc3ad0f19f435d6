import type { Readable, StoredSession } from "../index/status.ts";

export interface ListedSession extends StoredSession {
  agent: string;
  /** Changes whenever its transcript, or whether it runs, does. */
  version: string;
  /** When we first saw that version, by our own clock. */
  seenAt: number;
  /** Of a session in a file, which has no `entryCount`. */
  bytes?: number;
  /** Undefined where OpenClaw does not say. */
  isRunning?: boolean;
  keptIn: Transcripts;
}

/** A session's lines in a file that only grows. */
export interface FollowedLines extends Readable {
  /** False when the transcript was rewritten, and must be read anew. */
  catchUp(): Promise<boolean>;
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
