import { audit, messageAuditItem, type AuditEntry } from "../../domain/audit.ts";
import { textOf, toolCallsOf, type AgentMessage } from "../../domain/engine/messages.ts";
import type { Projection } from "../../domain/projection/plan.ts";
import { sum } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import type { Entry } from "../conversation/conversation.ts";
import { partsOf } from "../requests/parts.ts";

export interface ContextEntry extends AuditEntry {
  /** The engine dropped it, but the captured request shows that Codex's own thread still holds it. */
  inThread: boolean;
  /** The engine kept it, but it did not reach Codex whole. */
  lostInProjection?: "dropped" | "truncated";
  /** Its positions in the mirror and in the assembly, where it has them. */
  inHistory?: number;
  inAssembly?: number;
}

/** A turn's assembly against the mirror that it was made from. */
export function contextEntries(entry: Entry): ContextEntry[] {
  const history = entry.history;
  const assembled = (entry.assembly?.messages ?? history).map(messageAuditItem);
  const loss = entry.projection?.loss;
  const lost = new Map([
    ...(loss?.dropped.map((index) => [assembled[index], "dropped"] as const) ?? []),
    ...(loss?.truncated.map((index) => [assembled[index], "truncated"] as const) ?? []),
  ]);
  const held = heldByThread(entry, history);
  const mirrored = history.map(messageAuditItem);
  const positions = new Map(
    [mirrored, assembled].flatMap((items) => items.map((item, index) => [item, index] as const)),
  );

  return audit(mirrored, assembled).map(({ fate, item, after }) => ({
    fate,
    item,
    after,
    inHistory: fate === "added" ? undefined : positions.get(item),
    inAssembly: after && positions.get(after),
    inThread: fate === "dropped" && held.has(item.raw),
    lostInProjection: after && lost.get(after),
  }));
}

/** Equal messages are common ("Noted."), so each item of the thread vouches for only one, the newest first. */
function heldByThread(entry: Entry, history: AgentMessage[]): Set<unknown> {
  const parts = partsOf(entry) ?? [];
  const earlier = parts
    .slice(
      0,
      parts.findIndex(({ source }) => source === "prompt"),
    )
    .filter(({ source }) => source === "thread");
  const items = Map.groupBy(earlier, ({ item, role, text }) =>
    item && "call_id" in item ? `${role} ${item.call_id}` : `${role} ${text}`,
  );
  const stale = new Set(parts.filter(({ source }) => source === "stale").map(({ role, text }) => `${role} ${text}`));

  const keyOf = (message: AgentMessage): string => {
    const [call] = toolCallsOf(message);
    return call ? `toolCall ${call.id}` : `${message.role} ${message.toolCallId ?? textOf(message)}`;
  };
  return new Set(
    history.toReversed().filter((message) => items.get(keyOf(message))?.pop() ?? stale.has(keyOf(message))),
  );
}

export interface ContextSummary extends Partial<Pick<Projection, "mode" | "newThread">> {
  /** Why there is no assembly, if there is none. */
  fallback?: string;
  mirrorMessages: number;
  assembledMessages: number;
  assembledTokens: number;
  /** The engine's own figure. */
  estimatedTokens?: number;
  droppedButInThread: number;
  lostInProjection: number;
}

/** Undefined until the engine has assembled. */
export function contextSummary(entry: Entry): ContextSummary | undefined {
  const span = entry.last("assemble");
  if (!span || span.endedAt === null) return undefined;
  const entries = contextEntries(entry);
  const { mode, newThread } = entry.projection ?? {};
  return {
    mode,
    newThread,
    fallback: span.error?.message,
    mirrorMessages: entries.filter(({ fate }) => fate !== "added").length,
    assembledMessages: entries.filter(({ after }) => after).length,
    assembledTokens: sum(entries, ({ after }) => countTokens(after?.text ?? "")),
    estimatedTokens: entry.assembly?.estimatedTokens,
    droppedButInThread: entries.filter(({ inThread }) => inThread).length,
    lostInProjection: entries.filter(({ lostInProjection }) => lostInProjection).length,
  };
}
