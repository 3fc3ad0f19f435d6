import { MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { requireFile } from "../../support/files.ts";
import { readJsonLines } from "../../support/json-lines.ts";
import { isRecord } from "../../support/values.ts";
import type { Entry } from "./entries.ts";

/** The version that we write. Version 4 has the same layout, but plugins of the file generation predate it. */
export const WRITTEN_VERSION = 3;
const NEWEST_VERSION = 4;
/** A live session's transcript is held in memory. */
export const MAX_TRANSCRIPT_BYTES = 256 * MEGABYTE;
const UNKNOWN_TIME = new Date(0).toISOString();

type Fields = Record<string, unknown>;

export interface SessionFile {
  /** The readable ones, on any branch. */
  entries: Entry[];
  /** Each entry whose parent is not in the file, by its line, with the unreadable lines just before it. */
  gaps: { line: number; unreadable: number[] }[];
  /** The unreadable lines after the last entry. A crash can leave one, with nothing lost. */
  unreadableEnd: number[];
}

/** A live session's own transcript. */
export async function readSessionFile(file: string): Promise<SessionFile> {
  requireFile(file, MAX_TRANSCRIPT_BYTES);
  const [entries, gaps]: [Entry[], SessionFile["gaps"]] = [[], []];
  const ids = new Set<string>();
  let unreadable: number[] = [];
  let position = 0;
  for await (const { line, record } of readJsonLines(file)) {
    if (record?.type === "session") requireKnownVersion(record);
    else if (!record || faultInEntry(record)) unreadable.push(line);
    else {
      if (typeof record.parentId === "string" && !ids.has(record.parentId)) gaps.push({ line, unreadable });
      const entry = upgradeEntry(record, position);
      entries.push(entry);
      ids.add(entry.id);
      unreadable = [];
    }
    position += 1;
  }
  return { entries, gaps, unreadableEnd: unreadable };
}

export function requireKnownVersion({ version }: Fields): void {
  if (Number(version) > NEWEST_VERSION) {
    throw new InputError(`the session has format ${Number(version)}; the newest known is ${NEWEST_VERSION}`);
  }
}

const isOptionalText = (value: unknown): boolean => value === undefined || value === null || typeof value === "string";

function isBlock(block: unknown): boolean {
  if (!isRecord(block)) return false;
  if (block.type === "text") return typeof block.text === "string";
  if (block.type === "toolCall") return typeof block.id === "string" && typeof block.name === "string";
  if (block.type === "toolResult") return isOptionalText(block.text);
  return typeof block.type === "string";
}

function faultInText({ content, summary, output }: Fields): string | undefined {
  const isContent = Array.isArray(content) ? content.every(isBlock) : isOptionalText(content);
  if (!isContent) return "its content is neither text nor a list of well-formed blocks";
  return isOptionalText(summary) && isOptionalText(output) ? undefined : "its summary or output is not text";
}

/** Why a record cannot be read as an entry. This runs for each line of a huge file, where a schema is too slow. */
export function faultInEntry(record: Fields): string | undefined {
  const { type, id, parentId, message } = record;
  if (typeof type !== "string") return "it has no type";
  if (!isOptionalText(record.firstKeptEntryId)) return "its firstKeptEntryId is not text";
  if (!isOptionalText(parentId)) return "its parentId is not text";
  if (type === "compaction" || type === "branch_summary" || type === "custom_message") return faultInText(record);
  if (type !== "message") return undefined;
  if (!isOptionalText(id)) return "its id is not text";
  return isRecord(message) && typeof message.role === "string" ? faultInText(message) : "it has no message with a role";
}

/**
 * Gives a well-formed record the shape of the current version, in place. Version 1 is a plain list that refers to
 * entries by `position`, the header's being 0. Version 2 calls the role `custom` `hookMessage`.
 */
export function upgradeEntry(record: Fields, position: number): Entry {
  const entry = record as Entry;
  const idAt = (index: number): string => index.toString(16).padStart(8, "0");
  if (typeof record.id !== "string") {
    entry.id = idAt(position);
    entry.parentId ??= idAt(position - 1);
  }
  if (typeof entry.firstKeptEntryIndex === "number") {
    entry.firstKeptEntryId = idAt(entry.firstKeptEntryIndex);
    delete entry.firstKeptEntryIndex;
  }
  if (typeof record.timestamp !== "string") entry.timestamp = UNKNOWN_TIME;
  if (entry.message?.role === "hookMessage") entry.message.role = "custom";
  return entry;
}
