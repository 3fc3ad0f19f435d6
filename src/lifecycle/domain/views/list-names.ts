/** The lists that can be paged through. Apart from `rows.ts`, which only the recording's worker may load. */
export const LIST_NAMES = [
  "context",
  "projected",
  "instructions",
  "request",
  "held",
  "transcript",
  "audit",
  "protocol",
  "logs",
  "input-messages",
  "output-messages",
] as const;
export type ListName = (typeof LIST_NAMES)[number];
