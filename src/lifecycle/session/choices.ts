// Free of imports, so that the window can list these too.
export const RUNTIMES = ["auto", "codex", "openclaw"] as const;
export const COMPACTION_POLICIES = ["engine-first", "native-only"] as const;
export const MODEL_SOURCES = ["offline", "endpoint", "sign-in"] as const;
export const SANDBOXES = ["read-only", "workspace-write"] as const;

/** The steps after which the debugger can hold a turn or a compaction, in the order in which they run. */
export const PAUSABLE_STEPS = [
  "read-mirror",
  "bootstrap",
  "maintain",
  "tools",
  "assemble",
  "project",
  "before_prompt_build",
  "thread",
  "model-turn",
  "mirror",
  "commitTurn",
  "afterTurn",
  "ingestBatch",
  "ingest",
  "compact",
  "native-compaction",
] as const;
export type PausableStep = (typeof PAUSABLE_STEPS)[number];
export type Breakpoint = PausableStep | "error";
