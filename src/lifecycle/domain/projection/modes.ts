export const PROJECTION_MODES = ["per-turn", "thread-bootstrap", "structured"] as const;
export type ProjectionMode = (typeof PROJECTION_MODES)[number];
