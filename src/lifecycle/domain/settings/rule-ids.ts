/** Configs and `--json` readers depend on these. Apart from the rules, which only the recording's worker may load. */
export const RULE_IDS = [
  "engine-error",
  "invalid-shape",
  "turn-not-committed",
  "commit-not-idempotent",
  "partial-bootstrap",
  "slow-step",
  "tools-not-offered",

  "recent-turn-missing",
  "duplicated-history",
  "duplicated-prompt",
  "broken-tool-pair",
  "invented-result",
  "not-deterministic",
  "broken-character",

  "over-budget",
  "estimate-drift",
  "input-truncated",
  "unstable-prefix",

  "projection-loss",
  "contextless-thread",
  "thread-churn",
  "accumulating-context",
  "instruction-not-delivered",

  "empty-compaction",
  "declined-under-pressure",
  "nobody-compacts",
  "compaction-loop",
  "not-a-summary",
  "pinned-fact-lost",

  "engine-bypassed",
  "engine-set-aside",
  "hooks-blocked",
  "summary-spared",
  "plugin-refused",
] as const;
export type RuleId = (typeof RULE_IDS)[number];
