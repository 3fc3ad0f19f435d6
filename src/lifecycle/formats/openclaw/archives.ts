import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { zstdDecompressSync } from "node:zlib";
import { MEGABYTE } from "../../support/bytes.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { parseRecord } from "../../support/values.ts";
import type { StoredSession } from "../index/status.ts";
import { columnsOf } from "./columns.ts";

// A session whose rows have left `transcript_events`: into cold storage when it was idle, or an archive when it was
// reset or deleted.

const MAX_BYTES = 256 * MEGABYTE;
const [COLD, ARCHIVES] = ["session_transcript_cold_archives", "session_transcript_archives"];

type Row = Record<string, unknown>;

/** Without the blob, unless one session is asked for. */
function rowsIn(db: DatabaseSync, table: string, sessionId?: string): Row[] {
  const columns = columnsOf(db, table);
  if (columns.length === 0) return [];
  if (sessionId !== undefined) return db.prepare(`SELECT * FROM ${table} WHERE session_id = ?`).all(sessionId);
  const wanted = ["session_id", "session_key", "event_count", "archived_at", "created_at"];
  return db.prepare(`SELECT ${wanted.filter((name) => columns.includes(name)).join()} FROM ${table}`).all();
}

/** `key` is empty where only the store's other tables have it. */
export const archivedIn = (db: DatabaseSync): StoredSession[] =>
  [...new Map([ARCHIVES, COLD].flatMap((table) => rowsIn(db, table)).map((row) => [row.session_id, row])).values()].map(
    (row) => ({
      id: String(row.session_id),
      key: typeof row.session_key === "string" ? row.session_key : "",
      updatedAt: Number(row.archived_at ?? row.created_at ?? 0),
      entryCount: Math.max(0, Number(row.event_count ?? 0) - 1),
    }),
  );

const unpacked = (bytes: Uint8Array): string => zstdDecompressSync(bytes, { maxOutputLength: MAX_BYTES }).toString();

/** A session's lines, or undefined if it is not archived. */
export function archivedLinesOf(db: DatabaseSync, sessionId: string): string[] | undefined {
  const [[cold], archive] = [rowsIn(db, COLD, sessionId), rowsIn(db, ARCHIVES, sessionId).at(-1)];
  try {
    if (!cold) {
      const blob = archive?.archive_blob as Uint8Array | undefined;
      return blob && (archive?.encoding === "zstd" ? unpacked(blob) : Buffer.from(blob).toString()).split("\n");
    }
    const file = join(dirname(db.location() ?? ""), "..", "sessions", "cold", basename(String(cold.archive_name)));
    return unpacked((cold.archive_blob as Uint8Array | null) ?? readFileSync(file))
      .split("\n")
      .flatMap((line) => {
        const { kind, row } = parseRecord(line) ?? {};
        return kind === "event" ? String((Object(row) as Row).event_json).replaceAll("\n", " ") : [];
      });
  } catch (error) {
    throw new InputError(`the archive of the session ${sessionId} cannot be read: ${messageOf(error)}`);
  }
}
