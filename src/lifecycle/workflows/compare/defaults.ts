/** Native compaction against an engine's. */
export const COMPARED_ENGINES = ["legacy", "summarizing"];

/** Each is a session of its own. */
export const MAX_COMPARED = 6;
