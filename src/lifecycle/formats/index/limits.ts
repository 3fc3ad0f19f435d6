import { sum } from "../../support/basics.ts";
import { formatBytes } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { MAX_TRANSCRIPT_BYTES } from "../transcript/session-file.ts";
import type { Item } from "./file-index.ts";

export function requireFitsTranscript(items: Item[]): void {
  if (sum(items, ({ part, bytes, length }) => (part === undefined ? length : bytes)) <= MAX_TRANSCRIPT_BYTES) return;
  throw new InputError(
    `the history is larger than the ${formatBytes(MAX_TRANSCRIPT_BYTES)} that a session can start from`,
  );
}
