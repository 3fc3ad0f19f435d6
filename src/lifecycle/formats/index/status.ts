import type { Surroundings } from "../../domain/gateway.ts";
import { NEEDS } from "../../domain/source.ts";
import type { Weight } from "./weight.ts";

export interface FileRequest {
  path: string;
  /** Which session of a store, by id or key; by default the one that changed last. */
  session?: string;
  /** The rollouts to go with a session, or a session to go with a rollout. */
  pairedWith?: string | string[];
}

export const partnersOf = ({ pairedWith = [] }: Pick<FileRequest, "pairedWith">): string[] => [pairedWith].flat();

export interface StoredSession {
  id: string;
  key: string;
  /** What OpenClaw calls its key. */
  label?: string;
  updatedAt: number;
  entryCount: number;
}

/** A file, made ready for its importer. */
export interface Readable {
  /** The JSONL to read or, for a recording, the database: the file itself or a private copy. */
  readable: string;
  /** What to call a line of `readable` in a warning. */
  nameLine?: (line: number) => string;
  store?: { session: StoredSession; sessions: StoredSession[] };
  around?: Surroundings;
  /** The files of the recorder's spool that `readable` was made from. */
  spool?: string[];
}

export interface FileStatus extends FileRequest {
  format: string;
  formatName: string;
  title: string;
  /** The session's or the thread's own id, where the file has one. */
  conversationId?: string;
  messageCount: number;
  contextMessageCount: number;
  warnings: string[];
  /** What this kind of file does not hold. */
  cannotShow?: string;
  /** From 0 to 1, while it is being read. The figures are those of the part that has been read. */
  progress?: number;
  /** Whether token totals are estimated from sizes. */
  estimated: boolean;
  /** Those of a store, newest first. */
  sessions?: StoredSession[];
  pairedTurns?: number;
  /** Absent for a recording. */
  weight?: Weight;
  /** Those that a recording was exported with. */
  pins?: string[];
  /** Of a session from a gateway: what is known of it beyond its transcript and its rollouts. */
  watched?: ("assembly" | "request")[];
}

export const CANNOT_SHOW = {
  session:
    "A session holds the messages, the provider's token counts and its own compactions. It does not hold what an engine assembled, the instructions, the requests, or Codex's compactions.",
  rollout:
    "A rollout holds Codex's thread, its token counts and its compactions. It does not hold the requests, the engine's steps, or OpenClaw's own transcript.",
  spool:
    "A spool holds the engine's calls, the built-in runtime's requests, and the turns as the engine was given them. It does not hold Codex's requests or OpenClaw's own steps.",
  pair: "Neither file holds the requests or the engine's steps. What Codex was sent for a turn is the input of its model-turn step.",
};

export function cannotShowWatched(known: NonNullable<FileStatus["watched"]>): string {
  const lacks = (["assembly", "request"] as const).flatMap((need) => (known.includes(need) ? [] : NEEDS[need]));
  return `It does not hold ${new Intl.ListFormat("en", { type: "disjunction" }).format([...lacks, "OpenClaw's own steps"])}.`;
}

/** A place in a file's history: just before the entry with this id or, without one, its end. */
export interface HistoryPoint extends FileRequest {
  before?: number;
}
