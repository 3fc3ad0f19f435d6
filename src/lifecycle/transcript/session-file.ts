import { z } from "zod";
import { messageShape } from "../engine/shapes.ts";
import { describeIssues, InputError } from "../support/errors.ts";
import { MEGABYTE, readJsonLines, requireFile, requireShallow } from "../support/files.ts";
import type { Entry } from "./entries.ts";

/** The version that we write. Version 4 has the same layout, but plugins of the file generation predate it. */
export const WRITTEN_VERSION = 3;
const NEWEST_VERSION = 4;
const MAX_BYTES = 256 * MEGABYTE;

const entryShape = z
  .looseObject({
    type: z.string(),
    id: z.string().optional(),
    parentId: z.string().nullish(),
    timestamp: z.string().catch(new Date(0).toISOString()),
    message: messageShape.optional(),
    summary: z.string().optional(),
    firstKeptEntryId: z.string().optional(),
    firstKeptEntryIndex: z.int().optional(),
  })
  .refine((entry) => entry.type !== "message" || entry.message, "a message entry has no message");

export interface SessionFile {
  entries: Entry[];
  /** One for each line that had to be skipped. */
  warnings: string[];
}

/** Reads OpenClaw's session JSONL, versions 1 to 4, giving every entry the shape of the current one. */
export async function readSessionFile(file: string): Promise<SessionFile> {
  await requireFile(file, MAX_BYTES);
  const entries: Entry[] = [];
  const ids = new Set<string>();
  const warnings: string[] = [];
  let position = -1;
  for await (const { line, record } of readJsonLines(file)) {
    position += 1;
    if (position === 0) {
      checkHeader(file, record);
      continue;
    }
    requireShallow(record, `${file} line ${line}`);
    const parsed = entryShape.safeParse(record);
    if (!parsed.success) {
      warnings.push(`Line ${line} was skipped: ${record ? describeIssues(parsed.error) : "it is not a JSON object"}`);
      continue;
    }
    const entry = upgrade(parsed.data, position, entries.at(-1));
    // A skipped line must not cut off the history before it.
    if (entry.parentId !== null && !ids.has(entry.parentId)) entry.parentId = entries.at(-1)?.id ?? null;
    entries.push(entry);
    ids.add(entry.id);
  }
  if (position < 0) throw new InputError(`${file} is empty`);
  return { entries, warnings };
}

function checkHeader(file: string, header: Record<string, unknown> | undefined): void {
  if (header?.type !== "session") {
    throw new InputError(
      `${file} is not an OpenClaw session: it must be UTF-8 JSONL that starts with a "session" line`,
    );
  }
  if (Number(header.version) > NEWEST_VERSION) {
    throw new InputError(`${file} has session format ${Number(header.version)}; the newest known is ${NEWEST_VERSION}`);
  }
}

/** Version 1 is a plain list that refers to entries by position. Version 2 calls the role `custom` `hookMessage`. */
function upgrade(stored: z.infer<typeof entryShape>, position: number, previous: Entry | undefined): Entry {
  const idAt = (index: number): string => index.toString(16).padStart(8, "0");
  const { firstKeptEntryIndex, ...entry } = stored;
  if (firstKeptEntryIndex !== undefined) entry.firstKeptEntryId = idAt(firstKeptEntryIndex);
  if (entry.message?.role === "hookMessage") entry.message.role = "custom";
  const parentId = entry.parentId === undefined ? (previous?.id ?? null) : entry.parentId;
  return { ...entry, id: entry.id ?? idAt(position), parentId };
}
