import { writeFileSync } from "node:fs";
import { join } from "node:path";

const PASS_THROUGH = `export default (api) => api.registerContextEngine("pass-through", () => ({
  assemble: async ({ messages }) => ({ messages, estimatedTokens: 0 }),
  ingest: async () => ({ ingested: false }),
}));`;

/** A plugin whose engine returns the history as it is. */
export function writePassThrough(dir: string): string {
  const entry = join(dir, "pass-through.mjs");
  writeFileSync(entry, PASS_THROUGH);
  return entry;
}
