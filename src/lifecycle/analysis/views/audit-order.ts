import type { AuditEntry, Fate } from "../../domain/audit.ts";
import { isWrittenAnew, type ItemKind } from "../../domain/codex/conventions.ts";
import { AUDITED, auditAt } from "../compactions/audits.ts";
import type { Conversation } from "../conversation/conversation.ts";

/** Places in an audit, by what became of the item. `rewritten` has the instructions that are no loss. */
export type AuditGroups = Record<Fate | "rewritten", number[]>;

export function auditGroups(conversation: Conversation, spanId: number): AuditGroups {
  const entries = auditAt(conversation, spanId);
  // A file knows the fates without reading, so only its instructions are read.
  const fates: AuditEntry<{ kind: ItemKind }>[] =
    conversation.find(spanId, ...AUDITED)?.step.indexed?.fates?.() ?? entries;
  const groups: AuditGroups = { dropped: [], truncated: [], added: [], kept: [], rewritten: [] };
  for (const [index, { fate, item }] of fates.entries()) {
    const isRewritten = item.kind === "instructions" && isWrittenAnew(entries[index]?.item.text ?? "");
    groups[isRewritten ? "rewritten" : fate].push(index);
  }
  return groups;
}

/** Losses first. The instructions come last, and only if they are `unfolded`. */
export function auditOrder(conversation: Conversation, spanId: number, unfolded: boolean): number[] {
  const { dropped, truncated, added, kept, rewritten } = auditGroups(conversation, spanId);
  return dropped.concat(truncated, added, kept, unfolded ? rewritten : []);
}
