import type { Fate } from "../../domain/audit.ts";
import { totalsOf, type Totals } from "../../domain/totals.ts";
import { AUDITED, type AuditedStep } from "../compactions/audits.ts";
import { compactionsOf } from "../compactions/compactions.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { fateAt } from "../held/losses.ts";
import { callsIn, ledgerOf } from "../ledger/ledger.ts";
import { auditGroups } from "./audit-order.ts";

/** What one layer of a compaction did to the conversation, and what that cost. */
export interface CompactionEffect {
  /** Without the instructions that are written anew, which `rewritten` counts. */
  counts: Record<Fate, number>;
  rewritten: number;
  /** Those that the layer held beforehand. `unknown`: it may be in an encrypted summary. */
  pins: { text: string; fate: "kept" | "summary" | "lost" | "unknown" }[];
  /** The calls that wrote the summary. */
  calls?: Totals;
  /** The first request afterwards, which pays for the broken cache. */
  next?: Totals;
}

/** A summary is asked for before the step that it is for ends: in that entry or, by an engine, after the one before. */
function callsAround(entry: Entry, step: AuditedStep): Pick<CompactionEffect, "calls" | "next"> {
  const { entries } = entry.conversation;
  const at = entries.indexOf(entry);
  const [near, until] = [entries.slice(Math.max(0, at - 1), at + 1), step.endedAt ?? Infinity];
  const ends = compactionsOf(entry.conversation)
    .filter(({ rootId }) => near.some(({ id }) => id === rootId))
    .flatMap(({ layers }) => layers.map(({ spanId }) => entry.conversation.find(spanId)?.step.endedAt ?? 0));
  const since = Math.max(0, ...ends.filter((end) => end < until));
  const calls = near
    .flatMap((each) => callsIn(each))
    .filter((call) => call.kind === "compaction" && call.at > since && call.at <= until);
  const next = ledgerOf(entry.conversation).find(
    (call) => call.turn !== undefined && call.kind !== "compaction" && call.rootId >= entry.id && call.at >= until,
  );
  return { calls: calls.length > 0 ? totalsOf(calls) : undefined, next: next && totalsOf([next]) };
}

export function compactionEffect(
  conversation: Conversation,
  { spanId, pins }: { spanId: number; pins: string[] },
): CompactionEffect | undefined {
  const { entry, step } = conversation.find(spanId, ...AUDITED) ?? {};
  const compaction = compactionsOf(conversation).find(({ audits }) => audits.some((each) => each.spanId === spanId));
  if (!entry || !step || !compaction) return undefined;
  const encrypted = compaction.audits.some((audit) => audit.spanId === spanId && audit.encrypted);
  const { dropped, truncated, added, kept, rewritten } = auditGroups(conversation, spanId);
  return {
    counts: { dropped: dropped.length, truncated: truncated.length, added: added.length, kept: kept.length },
    rewritten: rewritten.length,
    pins: pins.flatMap((text) => {
      const fate = fateAt(conversation.unmasked, spanId, text);
      return fate ? { text, fate: fate === "lost" && encrypted ? "unknown" : fate } : [];
    }),
    ...callsAround(entry, step),
  };
}
