import { readFile, stat } from "node:fs/promises";
import { formatBytes, MEGABYTE } from "../support/bytes.ts";
import { InputError, messageOf } from "../support/errors.ts";
import { nestsTooDeeply, TOO_DEEP } from "../support/nesting.ts";
import { isRecord } from "../support/values.ts";
import type { Fields } from "./index/line-file.ts";

// Exports that are one document. They are read whole and written out as lines, for the same importers as JSONL.

const MAX_DOCUMENT_BYTES = 256 * MEGABYTE;
/** The page is never rendered or run: the data is taken from it as text. */
const SESSION_DATA = /<script\b[^<>]{0,200}\bid=["']?session-data\b[^<>]{0,200}>([^<]*)/i;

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

export function sessionInPage(html: string): Fields {
  const encoded = SESSION_DATA.exec(html)?.[1];
  if (encoded === undefined)
    throw new InputError("it is a web page, but not OpenClaw's export: it has no session-data element");
  try {
    return parseDocument(Buffer.from(encoded, "base64").toString());
  } catch (error) {
    throw new InputError(`the session in its session-data element is damaged: ${messageOf(error)}`);
  }
}

export const isSessionDocument = ({ entries, header, leafId }: Fields): boolean =>
  Array.isArray(entries) && (header !== undefined || leafId !== undefined);

/** What the first Codex CLI wrote. */
export const isRolloutDocument = ({ session, items }: Fields): boolean => isRecord(session) && Array.isArray(items);

/** The header, then one line for each entry. */
export function* linesOfDocument({ header, session, entries, items, leafId }: Fields): Generator<string> {
  const leaf = leafId === undefined ? [] : [{ type: "leaf", id: "exported-leaf", targetId: leafId }];
  const records = [session ?? header ?? { type: "session" }, ...((entries ?? items ?? []) as unknown[]), ...leaf];
  for (const record of records) yield `${JSON.stringify(record)}\n`;
}
