import { readFile, stat } from "node:fs/promises";
import { formatBytes, MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { nestsTooDeeply, TOO_DEEP } from "../../support/nesting.ts";
import { isRecord } from "../../support/values.ts";
import type { Fields } from "../index/line-file.ts";
import type { Snapshots } from "../index/snapshots.ts";
import type { Readable } from "../index/status.ts";

// Exports that are one document. They are read whole and written out as lines, for the same importers as JSONL.

const MAX_DOCUMENT_BYTES = 256 * MEGABYTE;

export async function readDocument(path: string): Promise<string> {
  if ((await stat(path)).size > MAX_DOCUMENT_BYTES) {
    throw new InputError(
      `it is not JSONL, and is larger than the limit of ${formatBytes(MAX_DOCUMENT_BYTES)} for an export`,
    );
  }
  return new TextDecoder().decode(await readFile(path));
}

export function parseDocument(json: string): Fields {
  if (nestsTooDeeply(json)) throw new InputError(`it is ${TOO_DEEP}`);
  const value: unknown = JSON.parse(json);
  return isRecord(value) ? value : {};
}

export const isSessionDocument = ({ entries, header, leafId }: Fields): boolean =>
  Array.isArray(entries) && (header !== undefined || leafId !== undefined);

/** The header, then one line for each entry. */
function* linesOfDocument({ header, session, entries, items, leafId }: Fields): Generator<string> {
  const leaf = leafId === undefined ? [] : [{ type: "leaf", id: "exported-leaf", targetId: leafId }];
  const records = [session ?? header ?? { type: "session" }, ...((entries ?? items ?? []) as unknown[]), ...leaf];
  for (const record of records) yield `${JSON.stringify(record)}\n`;
}

export async function asLines(document: Fields, snapshots: Snapshots): Promise<Readable> {
  return { readable: await snapshots.write(linesOfDocument(document)), nameLine: (line) => `Entry ${line - 1}` };
}
