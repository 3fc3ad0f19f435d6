import type { AgentMessage } from "../../domain/engine/messages.ts";
import { keptBy, type Link } from "./tree.ts";

/** A line of OpenClaw's session JSONL after the header. Entries form a tree through `parentId`. */
export interface Entry extends Link {
  parentId: string | null;
  /** ISO 8601. */
  timestamp: string;
  message?: AgentMessage;
  summary?: string;
  [field: string]: unknown;
}

/** An entry that has yet to be given its place in a file. */
export type NewEntry = Pick<Entry, "type" | "timestamp"> & Partial<Entry>;

export interface ContextEntry {
  entry: Entry;
  message: AgentMessage;
}

/** What a model would get from a branch: the latest compaction's summary, what it kept, and all that follows. */
export function contextOf(branch: Entry[]): ContextEntry[] {
  const cut = branch.findLastIndex((entry) => entry.type === "compaction" || entry.type === "reset");
  const boundary = cut < 0 ? [] : [...branch.slice(cut, cut + 1), ...keptBy(branch, cut)];
  return [...boundary, ...branch.slice(cut + 1)]
    .map((entry) => ({ entry, message: messageOfEntry(entry) }))
    .filter((each): each is ContextEntry => each.message !== undefined);
}

/** Undefined for an entry that is no part of the model's context. */
export function messageOfEntry(entry: Entry): AgentMessage | undefined {
  if (entry.type === "message") return entry.message;
  const { type, summary, tokensBefore, fromId, customType, content, display, details } = entry;
  const timestamp = Date.parse(entry.timestamp);
  if (type === "compaction") return { role: "compactionSummary", summary, tokensBefore, timestamp };
  if (type === "branch_summary") return { role: "branchSummary", summary, fromId, timestamp };
  if (type !== "custom_message" || customType === "openclaw.runtime-context") return undefined;
  return { role: "custom", customType, content: content as AgentMessage["content"], display, details, timestamp };
}

export function entryOfMessage(message: AgentMessage): NewEntry {
  return { type: "message", timestamp: new Date(message.timestamp ?? Date.now()).toISOString(), message };
}
