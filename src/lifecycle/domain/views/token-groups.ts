/** Where the tokens of a request come from, in the order in which a request has them. */
export const TOKEN_GROUPS = {
  runtime: "Instructions and tools",
  addition: "Added instructions",
  thread: "Codex's thread",
  "native-summary": "Codex's summary",
  stale: "Earlier projections",
  assembly: "Engine's assembly",
  "engine-summary": "Engine's summary",
  prompt: "Prompt",
} as const;
export type TokenGroup = keyof typeof TOKEN_GROUPS;

/** What the context map colours by. `unseen` is what the provider counted beyond the text that is at hand. */
export const MAP_SOURCES = {
  ...TOKEN_GROUPS,
  transcript: "Transcript",
  "tool-result": "Tool results",
  prompt: "New in this turn",
  doubtful: "May have been cut",
  unseen: "Counted, not seen",
} as const;
export type MapSource = keyof typeof MAP_SOURCES;

/** The finer division that a request's anatomy shows, in its order. */
export const TOKEN_CATEGORIES = {
  base: { label: "Base instructions", source: "runtime" },
  tools: { label: "Tools", source: "runtime" },
  environment: { label: "Codex's environment", source: "runtime" },
  docs: { label: "Workspace file", source: "runtime" },
  skills: { label: "Skills", source: "runtime" },
  openclaw: { label: "OpenClaw's instructions", source: "runtime" },
  addition: { label: "Engine's addition", source: "addition" },
  hook: { label: "Hook", source: "addition" },
  replaced: { label: "Replaced instructions", source: "addition" },
  thread: { label: "Codex's thread", source: "thread" },
  reasoning: { label: "Encrypted reasoning", source: "thread" },
  "native-summary": { label: "Codex's summary", source: "native-summary" },
  stale: { label: "Earlier projections", source: "stale" },
  assembly: { label: "This projection", source: "assembly" },
  "engine-summary": { label: "Engine's summary", source: "engine-summary" },
  "tool-result": { label: "Tool results", source: "thread" },
  prompt: { label: "Prompt", source: "prompt" },
  "this-turn": { label: "This turn so far", source: "thread" },
} as const satisfies Record<string, { label: string; source: TokenGroup }>;
export type TokenCategory = keyof typeof TOKEN_CATEGORIES;
