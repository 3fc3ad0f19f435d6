import type { AgentMessage } from "../engine/messages.ts";

/** A line of OpenClaw's session JSONL after the header. Entries form a tree through `parentId`. */
export interface Entry {
  type: string;
  id: string;
  parentId: string | null;
  /** ISO 8601. */
  timestamp: string;
  message?: AgentMessage;
  summary?: string;
  firstKeptEntryId?: string;
  [field: string]: unknown;
}

export interface ContextEntry {
  entry: Entry;
  message: AgentMessage;
}

/** The entries from the root to the active leaf, which is not always the last line. */
export function activeBranch(entries: Entry[]): Entry[] {
  const last = entries.findLast((entry) => entry.appendMode !== "side");
  const unvisited = new Map(entries.map((entry) => [entry.id, entry]));
  const branch: Entry[] = [];
  for (let entry = last; entry && unvisited.delete(entry.id);) {
    if (entry.type !== "leaf") branch.push(entry);
    entry = unvisited.get(String(entry.type === "leaf" ? entry.targetId : entry.parentId));
  }
  return branch.toReversed();
}

/** What a model would get from a branch: the latest compaction's summary, what it kept, and all that follows. */
export function contextOf(branch: Entry[]): ContextEntry[] {
  const cut = branch.findLastIndex((entry) => entry.type === "compaction" || entry.type === "reset");
  const boundary = branch[cut];
  const firstKept = branch.findIndex((entry) => entry.id === boundary?.firstKeptEntryId);
  const kept = branch.slice(firstKept >= 0 && firstKept < cut ? firstKept : cut + 1);
  const summary = boundary?.type === "compaction" ? [boundary] : [];
  return [...summary, ...kept.filter((entry) => entry.type !== "compaction")].flatMap((entry) => {
    const message = messageOfEntry(entry);
    return message ? [{ entry, message }] : [];
  });
}

function messageOfEntry(entry: Entry): AgentMessage | undefined {
  const { type, summary, tokensBefore, fromId, customType, content, display, details } = entry;
  const timestamp = Date.parse(entry.timestamp);
  if (type === "message") return entry.message;
  if (type === "compaction") return { role: "compactionSummary", summary, tokensBefore, timestamp };
  if (type === "branch_summary") return { role: "branchSummary", summary, fromId, timestamp };
  if (type !== "custom_message" || customType === "openclaw.runtime-context") return undefined;
  return { role: "custom", customType, content: content as AgentMessage["content"], display, details, timestamp };
}
