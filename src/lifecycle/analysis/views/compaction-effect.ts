import type { Fate } from "../../domain/audit.ts";
import type { Tokens } from "../../domain/pricing.ts";
import type { Step } from "../../domain/source.ts";
import { AUDITED } from "../compactions/audits.ts";
import { compactionsOf, turnAfter } from "../compactions/compactions.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { spentOn } from "../conversation/steps.ts";
import { fateAt } from "../held/losses.ts";
import { auditGroups } from "./audit-order.ts";

/** What one layer of a compaction did to the conversation, and what that cost. */
export interface CompactionEffect {
  /** Without the instructions that are written anew, which `rewritten` counts. */
  counts: Record<Fate, number>;
  rewritten: number;
  /** Those that the layer held beforehand. `unknown`: it may be in an encrypted summary. */
  pins: { text: string; fate: "kept" | "summary" | "lost" | "unknown" }[];
  /** The calls that wrote the summary. */
  calls?: Tokens;
  /** The first request afterwards, which pays for the broken cache. */
  next?: Tokens;
}

function requestsUnder(entry: Entry, parent: { id: number }): Step<"request">[] {
  return entry.under(parent).flatMap((step) => (step.kind === "request" ? [step] : requestsUnder(entry, step)));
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
  const turn = turnAfter(conversation, compaction);
  const next = turn?.requests.find(({ startedAt }) => turn !== entry || startedAt >= step.startedAt);
  return {
    counts: { dropped: dropped.length, truncated: truncated.length, added: added.length, kept: kept.length },
    rewritten: rewritten.length,
    pins: pins.flatMap((text) => {
      const fate = fateAt(conversation.unmasked, spanId, text);
      return fate ? { text, fate: fate === "lost" && encrypted ? "unknown" : fate } : [];
    }),
    calls: spentOn(requestsUnder(entry, step)),
    next: next && spentOn([next]),
  };
}
