import type { Usage } from "../engine/contract.ts";
import type { AgentMessage } from "../engine/messages.ts";
import type { HistoryItem } from "../requests/items.ts";

export type TurnStatus = "completed" | "failed" | "interrupted";

export interface TurnOutcome {
  status: TurnStatus;
  error?: string;
  turnId?: string;
  /** What followed the user's message: tool calls, their results and the reply. */
  messages: AgentMessage[];
  lastCallUsage?: Usage;
  yielded?: boolean;
  replayed?: boolean;
  contextWindow?: number;
}

/** The runtime's history on either side of a compaction. */
export interface HistoryChange {
  before: HistoryItem[];
  after: HistoryItem[];
  /** Null when the provider encrypted it. */
  summary: string | null;
}

export interface NativeCompaction {
  ok: boolean;
  compacted: boolean;
  reason?: string;
  threadId?: string;
  details?: { backend: string; ownsCompaction: boolean };
  /** Absent when the history cannot be read, as on a remote app-server. */
  change?: HistoryChange;
}

/** What a replay answers with, in place of the runtime. */
export interface RecordedAnswers {
  outcome?: TurnOutcome;
  /** What the built-in runtime wrote into the transcript when it compacted. */
  summary?: string;
}
