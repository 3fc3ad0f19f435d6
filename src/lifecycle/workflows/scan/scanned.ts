import type { Finding } from "../../analysis/findings/finding.ts";
import type { Match } from "../../analysis/views/search.ts";
import type { Totals } from "../../domain/totals.ts";
import type { FileRequest } from "../../formats/index/status.ts";

/** A session in a folder. All text from it is masked. */
export interface FoundSession {
  path: string;
  /** The id of the session or of the thread. */
  session: string;
  format: string;
  /** In a store, such as `agent:main:main`. */
  key?: string;
  agent?: string;
  /** Of the gateway that it is in. */
  stateDir?: string;
  /** The start of its first prompt. */
  title: string;
  /** The Codex threads that it ran on, and those of their rollouts that were found. */
  threadIds: string[];
  pairedWith: string[];
  /** About lines that could not be read. */
  warnings: string[];
}

/** What examining one session gave. */
export interface ScannedSession extends FoundSession {
  /** Epoch milliseconds. */
  startedAt: number;
  lastActiveAt: number;
  turns: number;
  messages: number;
  /** With its rollouts. */
  bytes: number;
  compactions: number;
  /** The share of its input tokens that were cached. Null where the file has no token counts. */
  cacheHitRate: number | null;
  usage: Totals;
  findings: Finding[];
  rulesRan: string[];
  rulesFailed: { id: string; error?: string }[];
  /** The first places that hold the text of a search. */
  matches?: Match[];
  /** Other files that hold the same session, or only its start. */
  copies?: string[];
}

export interface Unreadable {
  path: string;
  /** In a store. */
  session?: string;
  reason: string;
}

export interface ScanResult<Session = ScannedSession> {
  folders: string[];
  sessions: Session[];
  unreadable: Unreadable[];
  /** How many sessions had to be read, since they were new, had changed or were searched. */
  read: number;
  /** It was stopped before it had seen everything. */
  interrupted: boolean;
}

export interface ScanProgress {
  /** In files. The total is 0 while the folders are being listed. */
  done: number;
  total: number;
  /** Of their bytes, from 0 to 1. */
  share: number;
}

/** What opens it with all that it was read with. A gateway's folder finds its own rollouts, and its other layers too. */
export function fileOf({ path, format, session, pairedWith, stateDir }: FoundSession): FileRequest {
  const isInStore = format === "openclaw-store";
  if (stateDir !== undefined && isInStore) return { path: stateDir, session };
  const isPaired = stateDir === undefined && pairedWith.length > 0;
  return { path, session: isInStore ? session : undefined, pairedWith: isPaired ? pairedWith : undefined };
}
