import type { Setup } from "../../domain/settings/setup.ts";

// Nothing here needs Node, so that the window can use it too.

/** Each engine gets the host and the projection that it would get in OpenClaw. */
export const AS_IN_OPENCLAW = { host: "auto", projection: "auto" } satisfies Partial<Setup>;

export const DEFAULT_ENGINES = ["legacy", "summarizing", "sliding-window"];

/** The invented session is about twice as long as this budget. */
export const DEMO = {
  file: "invented-coding-session.jsonl",
  tokenBudget: 48_000,
  sweep: "projection=per-turn,structured",
};
