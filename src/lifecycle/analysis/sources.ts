/** Where the tokens of a request come from, in the order in which the chart stacks them. */
export const SOURCES = {
  runtime: "Runtime instructions and tools",
  addition: "Engine and plugin instructions",
  thread: "Codex's thread",
  "native-summary": "Codex's summary",
  stale: "Earlier projections",
  assembly: "Engine's assembly",
  "engine-summary": "Engine's summary",
  prompt: "Prompt",
} as const;
export type Source = keyof typeof SOURCES;
