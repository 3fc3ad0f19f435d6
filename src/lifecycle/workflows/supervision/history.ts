import { textBlock, type AgentMessage } from "../../domain/engine/messages.ts";
import type { v2 } from "../../runtime/harness/codex/generated/index.ts";
import type { Lease } from "../../runtime/harness/codex/pool.ts";
import { formatCount, head } from "../../support/basics.ts";
import { InputError } from "../../support/errors.ts";
import { eachOf } from "./paging.ts";

const MAX_MESSAGES = 200;
const MAX_CHARS = 512_000;
const MAX_MESSAGE_CHARS = 64_000;
const TURNS_PER_PAGE = 20;

export interface VisibleHistory {
  lastTurnId: string;
  messages: AgentMessage[];
  /** What was left out or cut. */
  warnings: string[];
}

/** Codex lists a turn that another process is still running as interrupted, but gives it no end. */
const isTerminal = ({ status, completedAt }: v2.Turn): boolean =>
  status === "interrupted" ? completedAt !== null : status !== "inProgress";

function spokenIn(item: v2.ThreadItem): { role: "user" | "assistant"; text: string }[] {
  if (item.type === "agentMessage") return [{ role: "assistant", text: item.text }];
  if (item.type !== "userMessage") return [];
  const parts = item.content.map((part) => (part.type === "text" ? part.text : `[${part.type} omitted]`));
  return [{ role: "user", text: parts.join("\n") }];
}

/** The newest of what the user and the assistant said, up to the last terminal turn. Reasoning and tools stay behind. */
export async function visibleHistory(lease: Pick<Lease, "call">, threadId: string): Promise<VisibleHistory> {
  const newestFirst = eachOf("turns", (cursor) =>
    lease.call("thread/turns/list", {
      threadId,
      cursor,
      limit: TURNS_PER_PAGE,
      sortDirection: "desc",
      itemsView: "full",
    }),
  );
  const messages: AgentMessage[] = [];
  const warnings = new Set<string>();
  let lastTurnId: string | undefined;
  let chars = 0;

  turns: for await (const turn of newestFirst) {
    if (isTerminal(turn)) lastTurnId ??= turn.id;
    if (lastTurnId === undefined) {
      warnings.add("The newest turn has not ended, and was left out.");
      continue;
    }
    for (const { role, text: whole } of turn.items.flatMap(spokenIn).toReversed()) {
      const isCut = whole.length > MAX_MESSAGE_CHARS;
      const text = isCut ? `${head(whole, MAX_MESSAGE_CHARS)}\n[truncated]` : whole;
      chars += text.length;
      if (messages.length === MAX_MESSAGES || chars > MAX_CHARS) {
        warnings.add(
          `Older messages were left out: a branch takes ${MAX_MESSAGES}, or ${formatCount(MAX_CHARS)} characters.`,
        );
        break turns;
      }
      if (isCut) warnings.add(`A message was cut to ${formatCount(MAX_MESSAGE_CHARS)} characters.`);
      const timestamp = (turn.startedAt ?? 0) * 1000;
      messages.push({
        role,
        content: [textBlock(text)],
        timestamp,
        ...(role === "assistant" && { stopReason: "stop" }),
      });
    }
  }
  if (lastTurnId === undefined) throw new InputError("The thread has no finished turn to branch from");
  return { lastTurnId, messages: messages.toReversed(), warnings: [...warnings] };
}
