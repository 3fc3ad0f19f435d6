import type { Setup } from "../../domain/settings/setup.ts";

/** Under any other projection Codex's thread keeps what the engine dropped, and the engine would get the credit. */
export const FAIR_SETUP = { projection: "structured" } satisfies Partial<Setup>;

/** Native compaction against an engine's. */
export const DEFAULT_CONTENDERS = [{ engine: "legacy" }, { engine: "summarizing" }] satisfies Partial<Setup>[];

export const MAX_SETUPS = 6;
