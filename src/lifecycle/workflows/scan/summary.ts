import type { Conversation } from "../../analysis/conversation/conversation.ts";
import { reportOn } from "../../analysis/examination.ts";
import { ledgerOf } from "../../analysis/ledger/ledger.ts";
import { totalsOf } from "../../domain/totals.ts";
import { titleFrom } from "../../domain/turn/origin.ts";
import { head, sum } from "../../support/basics.ts";
import { mask } from "../../support/secrets.ts";
import type { ScannedSession } from "./scanned.ts";

const TITLE_CHARS = 120;

type Judged = "findings" | "rulesRan" | "rulesFailed";
type Summary = Pick<
  ScannedSession,
  "title" | "startedAt" | "turns" | "compactions" | "cacheHitRate" | "usage" | Judged
> & {
  /** Undefined for a file without times. */
  lastActiveAt?: number;
};

export function titleOf({ turns }: Conversation, label?: string): string {
  const title = label ?? titleFrom(turns.values().map(({ root }) => root.input.prompt));
  return head(mask(title), TITLE_CHARS).replace(/\s+/g, " ");
}

/** A conversation as one row of a table. */
export function summaryOf(conversation: Conversation, label?: string): Summary {
  const { entries, turns } = conversation;
  const usage = totalsOf(ledgerOf(conversation));
  const { findings, rules } = reportOn(conversation, { pins: [] });
  return {
    title: titleOf(conversation, label),
    startedAt: entries[0]?.root.startedAt ?? 0,
    lastActiveAt: entries.reduce((last, { root }) => Math.max(last, root.endedAt ?? 0), 0) || undefined,
    turns: turns.length,
    compactions: sum(entries, (entry) => entry.steps("compact", "native-compaction").length),
    cacheHitRate: usage.inputTokens > 0 ? usage.cachedTokens / usage.inputTokens : null,
    usage,
    findings,
    rulesRan: rules.filter(({ status }) => status === "ran").map(({ id }) => id),
    rulesFailed: rules.filter(({ status }) => status === "failed").map(({ id, error }) => ({ id, error })),
  };
}
