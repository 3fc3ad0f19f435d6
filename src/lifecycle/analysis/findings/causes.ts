import { bySeverity, worstOf } from "../../domain/views/blame.ts";
import type { Conversation } from "../conversation/conversation.ts";
import type { Finding } from "./finding.ts";

/** What can make a provider refuse a request. */
const REFUSALS = [
  "window-mismatch",
  "thinking-altered",
  "broken-tool-pair",
  "invalid-shape",
  "oversized-result",
  "budget-over-window",
  "over-budget",
  "survives-compaction",
];

/** For each effect, the rules that can explain it, the likeliest first. There is no cycle among them. */
const CAUSES: Record<string, string[]> = {
  "dead-session": REFUSALS,
  outage: REFUSALS,
  "compaction-loop": [
    "thread-churn",
    "survives-compaction",
    "empty-compaction",
    "needless-compaction",
    "growing-summary",
    "no-progress",
    "oversized-result",
    "accumulating-context",
  ],
  "empty-compaction": ["thread-churn", "survives-compaction", "not-a-summary"],
  "needed-again": ["hollow-summary", "broken-transcript", "needless-compaction", "compaction-loop", "unexplained-cut"],
  "duplicated-history": ["outage"],
  "unstable-prefix": ["thread-churn"],
  "pinned-fact-lost": ["hollow-summary", "broken-transcript", "projection-loss", "contextless-thread"],
  "over-budget": [
    "window-mismatch",
    "budget-over-window",
    "failure-only-logged",
    "oversized-result",
    "accumulating-context",
  ],
  "cache-miss": ["thread-churn", "unstable-prefix", "history-reordered"],
  "declined-under-pressure": ["failure-only-logged"],
  "input-truncated": ["budget-over-window"],
  "turn-not-committed": ["engine-error"],
};

/** Marks each finding that another explains, and puts it under that one. `findings` come with the worst first. */
export function causesFirst(conversation: Conversation, findings: Finding[]): Finding[] {
  // A cause is at work in the turn that speaks for its effect, or in the one before.
  const isAtWork = (cause: Finding, effect: Finding): boolean => {
    const since = conversation.turn((effect.turn ?? 0) - 1)?.id ?? 0;
    const until = conversation.turn((effect.turn ?? 0) + 1)?.id ?? Infinity;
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
