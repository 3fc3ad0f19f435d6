import { bySeverity, worstOf } from "../../domain/views/blame.ts";
import type { Conversation } from "../conversation/conversation.ts";
import type { Finding } from "./finding.ts";
import { turnAt } from "./fold.ts";

/** For each effect, the rules that can explain it, the likeliest first. There is no cycle among them. */
const CAUSES: Record<string, string[]> = {
  "dead-session": [
    "thinking-altered",
    "broken-tool-pair",
    "invalid-shape",
    "oversized-result",
    "budget-over-window",
    "over-budget",
    "survives-compaction",
  ],
  "compaction-loop": ["survives-compaction", "empty-compaction", "oversized-result", "accumulating-context"],
  "empty-compaction": ["survives-compaction", "not-a-summary"],
  "repeated-work": ["hollow-summary", "broken-transcript", "compaction-loop"],
  "pinned-fact-lost": ["hollow-summary", "broken-transcript", "projection-loss", "contextless-thread"],
  "over-budget": ["budget-over-window", "failure-only-logged", "oversized-result", "accumulating-context"],
  "cache-miss": ["unstable-prefix", "thread-churn", "history-reordered"],
  "declined-under-pressure": ["failure-only-logged"],
  "input-truncated": ["budget-over-window"],
  "turn-not-committed": ["engine-error"],
};

/** Marks each finding that another explains, and puts it under that one. `findings` come with the worst first. */
export function causesFirst(conversation: Conversation, findings: Finding[]): Finding[] {
  // A cause is at work in the turn in which its effect begins, or in the one before.
  const isAtWork = (cause: Finding, effect: Finding): boolean => {
    const begins = turnAt(conversation, effect.rootIds[0] ?? 0) ?? 0;
    const since = conversation.turn(begins - 1)?.id ?? 0;
    const until = conversation.turn(begins + 1)?.id ?? Infinity;
    return cause.severity !== "info" && cause.rootIds.some((id) => id >= since && id < until);
  };
  const causeOf = (effect: Finding): Finding | undefined =>
    CAUSES[effect.rule]
      ?.flatMap((id) => findings.filter(({ rule }) => rule === id))
      .find((cause) => isAtWork(cause, effect));

  return underCauses(findings, causeOf);
}

/** Each cause is followed by its effects, and stands where the worst of them would. */
export function underCauses<T extends Pick<Finding, "rule" | "severity" | "causedBy">>(
  findings: T[],
  causeOf: (effect: T) => T | undefined,
): T[] {
  const effects = Map.groupBy(findings, causeOf);
  const withEffects = (cause: T, causedBy?: string): T[] => [
    causedBy ? { ...cause, causedBy } : cause,
    ...(effects.get(cause) ?? []).flatMap((effect) => withEffects(effect, cause.rule)),
  ];
  return (effects.get(undefined) ?? [])
    .map((cause) => withEffects(cause))
    .toSorted((a, b) => bySeverity(worstOf(a) as T, worstOf(b) as T))
    .flat();
}
