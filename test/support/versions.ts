import { globSync } from "node:fs";
import { join } from "node:path";

/** The oldest Codex that is supported, which is the one that OpenClaw's users run. */
const [OLDEST_CODEX] = globSync(
  join(import.meta.dirname, "../../node_modules/codex-oldest/node_modules/@openai/codex-*/vendor/*/bin/codex{,.exe}"),
);
export const CODEX_VERSIONS = [
  { version: "0.177.3", codexCommand: undefined },
  { version: "0.154.0", codexCommand: OLDEST_CODEX },
];
