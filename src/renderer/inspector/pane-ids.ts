/** The store and the address know a pane by its id alone. */
export const PANE_IDS = [
  "overview",
  "step",
  "context",
  "instructions",
  "request",
  "transcript",
  "compaction",
  "protocol",
  "pins",
  "findings",
  "diff",
] as const;
export type PaneId = (typeof PANE_IDS)[number];
