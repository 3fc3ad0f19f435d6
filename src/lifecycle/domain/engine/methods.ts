/** The lifecycle calls that Turnscope makes. */
export const ENGINE_METHODS = [
  "bootstrap",
  "maintain",
  "assemble",
  "commitTurn",
  "afterTurn",
  "ingestBatch",
  "ingest",
  "compact",
  "prepareSubagentSpawn",
  "onSubagentEnded",
] as const;
export type EngineMethod = (typeof ENGINE_METHODS)[number];
