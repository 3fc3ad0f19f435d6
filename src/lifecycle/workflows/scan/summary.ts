import type { Conversation } from "../../analysis/conversation/conversation.ts";
import { reportOn } from "../../analysis/examination.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { titleFrom } from "../../domain/turn/origin.ts";
import { head, sum } from "../../support/basics.ts";
import type { ScannedSession } from "./scanned.ts";

const TITLE_CHARS = 120;

type Judged = "findings" | "rulesRan" | "rulesFailed";
type Summary = Pick<ScannedSession, "title" | "startedAt" | "turns" | "compactions" | "cacheHitRate" | Judged> & {
  /** Undefined for a file without times. */
  lastActiveAt?: number;
};

/** A conversation as one row of a table. */
export function summaryOf(conversation: Conversation, label?: string): Summary {
  const { entries, turns } = conversation;
  const usages = turns.flatMap((turn) => turn.steps("request")).flatMap(({ output }) => output?.usage ?? []);
  const inputTokens = sum(usages, promptTokens);
  const { findings, rules } = reportOn(conversation, { pins: [] });
  return {
    title: head(label ?? titleFrom(turns.values().map(({ root }) => root.input.prompt)), TITLE_CHARS).replace(
      /\s+/g,
      " ",
    ),
    startedAt: entries[0]?.root.startedAt ?? 0,
    lastActiveAt: entries.reduce((last, { root }) => Math.max(last, root.endedAt ?? 0), 0) || undefined,
    turns: turns.length,
    compactions: sum(entries, (entry) => entry.steps("compact", "native-compaction").length),
    cacheHitRate: inputTokens > 0 ? sum(usages, ({ cacheRead }) => cacheRead) / inputTokens : null,
    findings,
    rulesRan: rules.filter(({ status }) => status === "ran").map(({ id }) => id),
    rulesFailed: rules.filter(({ status }) => status === "failed").map(({ id, error }) => ({ id, error })),
  };
}
