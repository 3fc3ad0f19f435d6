import type { DatabaseSync } from "node:sqlite";
import { crc32, zstdDecompressSync } from "node:zlib";
import { InputError } from "../../support/errors.ts";
import { MAX_LINE_BYTES } from "../index/line-file.ts";
import type { Snapshots } from "../index/snapshots.ts";
import type { Readable, StoredSession } from "../index/status.ts";
import { archivedIn, archivedLinesOf } from "./archives.ts";
import { columnsOf } from "./columns.ts";
import { promptReportIn } from "./prompt-report.ts";

// OpenClaw's SQLite store, whose `transcript_events` holds one line of a session file in each row.

export function tablesIn(db: DatabaseSync): string[] {
  return db
    .prepare("SELECT name FROM sqlite_master WHERE type = 'table'")
    .all()
    .map(({ name }) => String(name));
}

/** Changes with any of a session's rows. One can be redacted by hand, to the same length and with no other sign. */
export function checksumOf(db: DatabaseSync, sessionId: string): number {
  const text = columnsOf(db, "transcript_events").includes("event_zstd")
    ? "coalesce(event_json, event_zstd)"
    : "event_json";
  const rows = db.prepare(
    `SELECT cast(${text} AS BLOB) AS bytes FROM transcript_events WHERE session_id = ? ORDER BY seq`,
  );
  return rows.iterate(sessionId).reduce((sum, { bytes }) => crc32((bytes as Uint8Array | null) ?? "", sum), 0);
}

/** By session id. */
export function keysIn(db: DatabaseSync): Map<unknown, string> {
  const tables = tablesIn(db);
  const keyColumns = { session_nodes: "current_session_id", session_windows: "session_id" };
  return new Map(
    Object.entries(keyColumns)
      .filter(([table]) => tables.includes(table))
      .flatMap(([table, id]) => db.prepare(`SELECT ${id} AS id, session_key AS key FROM ${table}`).all())
      .map(({ id, key }) => [id, String(key)]),
  );
}

/** By key, what OpenClaw or its user has called a conversation. */
export function labelsIn(db: DatabaseSync): Map<unknown, string> {
  if (!columnsOf(db, "session_nodes").includes("label")) return new Map();
  const rows = db.prepare("SELECT session_key AS key, label FROM session_nodes WHERE label <> ''").all();
  return new Map(rows.map(({ key, label }) => [key, String(label)]));
}

/** Newest first. A key's earlier sessions are listed too, and those that are archived. */
export function sessionsIn(db: DatabaseSync): StoredSession[] {
  const [keys, labels] = [keysIn(db), labelsIn(db)];
  const sql = "SELECT session_id AS id, max(created_at) AS at, count(*) AS rows FROM transcript_events GROUP BY 1";
  const inRows = db
    .prepare(sql)
    .all()
    .map(({ id, at, rows }) => ({ id: String(id), key: "", updatedAt: Number(at), entryCount: Number(rows) - 1 }));
  return [...new Map([...archivedIn(db), ...inRows].map((session) => [session.id, session])).values()]
    .map((session) => ({ ...session, key: keys.get(session.id) ?? session.key }))
    .map((session) => ({ ...session, label: labels.get(session.key) }))
    .toSorted((a, b) => b.updatedAt - a.updatedAt);
}

/** A rewind copies every row to a new id under the same key. The session that it leaves behind is no more than a copy. */
export function withoutRewound<T extends StoredSession>(db: DatabaseSync, newestFirst: T[]): T[] {
  const firstEntry = db.prepare("SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT 1 OFFSET 1");
  const [seen, byKey] = [new Set<string>(), Map.groupBy(newestFirst, ({ key }) => key)];
  return newestFirst.filter(({ id, key }) => {
    const row = key === "" || byKey.get(key)?.length === 1 ? undefined : firstEntry.get(id);
    const start = row ? `${key} ${crc32(lineOfRow(row))}` : id;
    return !seen.has(start) && seen.add(start);
  });
}

export function chooseSession<Session extends StoredSession>(sessions: Session[], wanted: string | undefined): Session {
  const chosen = sessions.find(({ id, key }) => wanted === undefined || wanted === id || wanted === key);
  if (chosen) return chosen;
  throw new InputError(wanted === undefined ? "the store holds no session" : `the store holds no session ${wanted}`);
}

export async function extractSession(db: DatabaseSync, sessionId: string, snapshots: Snapshots): Promise<Readable> {
  const [report, readable] = [promptReportIn(db, sessionId), await snapshots.write(linesOfSession(db, sessionId))];
  return { readable, nameLine: (line) => `Row ${line}`, around: { promptReport: () => report } };
}

function* linesOfSession(db: DatabaseSync, sessionId: string): Generator<string> {
  const hasRows = db.prepare("SELECT 1 FROM transcript_events WHERE session_id = ?").get(sessionId);
  for (const line of (!hasRows && archivedLinesOf(db, sessionId)) || []) yield `${line}\n`;
  for (const row of db
    .prepare("SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq")
    .iterate(sessionId)) {
    yield lineOfRow(row);
  }
}

/** A row that cannot be unpacked becomes a line that cannot be read, and so a warning. */
export const lineOfRow = (row: Record<string, unknown>): string => `${textOf(row).replaceAll("\n", " ")}\n`;

function textOf({ event_json: json, event_zstd: packed }: Record<string, unknown>): string {
  if (typeof json === "string") return json;
  try {
    return zstdDecompressSync(packed as Uint8Array, { maxOutputLength: MAX_LINE_BYTES }).toString() || "empty";
  } catch {
    return "damaged";
  }
}
