import { writeFileSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";
import type { PromptReport } from "../../domain/topics.ts";
import { InputError } from "../../support/errors.ts";
import { DatabaseInPlace } from "../index/in-place.ts";
import type { Snapshots } from "../index/snapshots.ts";
import { archivedIn, archivedLinesOf } from "../openclaw/archives.ts";
import { columnsOf } from "../openclaw/columns.ts";
import { promptReportIn } from "../openclaw/prompt-report.ts";
import { keysIn, labelsIn, tablesIn, withoutRewound } from "../openclaw/store.ts";
import { StoredRows } from "./stored-rows.ts";
import type { CaughtUp, FollowedLines, ListedSession, Transcripts } from "./transcripts.ts";

/** A writer commits a moment after its last write to the log, and a file's time is coarse. */
const SETTLING_MS = 1500;

const ARCHIVED = "archived";

/** One seek for each session, where a GROUP BY would visit every row. */
const SESSION_IDS = `WITH RECURSIVE ids(id) AS (
  SELECT min(session_id) FROM transcript_events
  UNION ALL SELECT (SELECT min(session_id) FROM transcript_events WHERE session_id > id) FROM ids WHERE id IS NOT NULL)`;

/** A field of a session as SQL, from a table that not every version of OpenClaw has. */
function optional(db: DatabaseSync, table: string, column: string, where: string): string {
  return columnsOf(db, table).includes(column) ? `(SELECT ${column} FROM ${table} WHERE ${where})` : "NULL";
}

const generationIn = (db: DatabaseSync, id: string): string =>
  optional(db, "transcript_rewrite_watermarks", "generation", `session_id = ${id}`);

/** An agent's SQLite store, which OpenClaw goes on writing to. */
export class LiveStore implements Transcripts {
  readonly #database: DatabaseInPlace;
  readonly #agent: string;
  #sessions: ListedSession[] = [];
  #listed = { stamp: "", changedAt: 0, isSettled: false };

  constructor(path: string, agent: string, snapshots: Snapshots) {
    this.#database = new DatabaseInPlace(path, snapshots);
    this.#agent = agent;
  }

  async list(): Promise<ListedSession[]> {
    const [stamp, now] = [this.#database.stamp, Date.now()];
    if (stamp === this.#listed.stamp && this.#listed.isSettled) return this.#sessions;
    const changedAt = stamp === this.#listed.stamp ? this.#listed.changedAt : now;
    const sessions = await this.#read((db) => this.#sessionsIn(db));
    this.#listed = { stamp, changedAt, isSettled: now - changedAt > SETTLING_MS };
    const isSame =
      sessions.length === this.#sessions.length && sessions.every((each, at) => each === this.#sessions[at]);
    return isSame ? this.#sessions : (this.#sessions = sessions);
  }

  follow(sessionId: string, scratch: () => string): FollowedLines {
    if (this.#isArchived(sessionId)) return this.#followArchive(sessionId, scratch());
    const rows = new StoredRows(sessionId, scratch());
    let report: PromptReport | undefined;
    const catchUp = (db: DatabaseSync): CaughtUp => {
      report = promptReportIn(db, sessionId);
      const head = db.prepare(`SELECT ${generationIn(db, ":id")} AS generation, :id`).get({ id: sessionId });
      return rows.catchUp(db, head?.generation);
    };
    return {
      readable: rows.path,
      rowAt: (position) => rows.rowAt(position),
      nameLine: (line) => `Row ${rows.rowAt(line - 1) + 1}`,
      catchUp: () => this.#read(catchUp),
      around: { promptReport: () => report },
      discard: () => rows.discard(),
    };
  }

  #isArchived(sessionId: string): boolean {
    return this.#sessions.some(({ id, version }) => id === sessionId && version === ARCHIVED);
  }

  /** An archive never changes, until its session is taken up again. */
  #followArchive(sessionId: string, readable: string): FollowedLines {
    const catchUp = async (read?: unknown): Promise<CaughtUp> => {
      if (read) return this.#isArchived(sessionId) ? {} : "rewritten";
      const lines = await this.#read((db) => archivedLinesOf(db, sessionId) ?? []);
      writeFileSync(readable, `${lines.join("\n")}\n`, { mode: 0o600 });
      return {};
    };
    return { readable, catchUp };
  }

  #sessionsIn(db: DatabaseSync): ListedSession[] {
    if (!tablesIn(db).includes("transcript_events")) return [];
    const known = new Map(this.#sessions.map((session) => [session.id, session]));
    const labels = labelsIn(db);
    const heads = db.prepare(`${SESSION_IDS}
      SELECT id, (SELECT max(seq) FROM transcript_events WHERE session_id = id) AS seq,
        ${generationIn(db, "id")} AS generation, ${optional(db, "session_windows", "status", "session_id = id")} AS status,
        ${optional(db, "session_windows", "ended_at", "session_id = id")} AS endedAt
      FROM ids WHERE id IS NOT NULL`);
    const details = db.prepare(`SELECT
      (SELECT created_at FROM transcript_events WHERE session_id = :id ORDER BY seq DESC LIMIT 1) AS at,
      (SELECT count(*) FROM transcript_events WHERE session_id = :id) AS rows,
      coalesce(${optional(db, "session_windows", "session_key", "session_id = :id")},
        ${optional(db, "session_nodes", "session_key", "current_session_id = :id")}, '') AS key`);
    const inRows = heads.all().map(({ id: stored, seq, generation, status, endedAt }): ListedSession => {
      const [id, version] = [String(stored), [seq, generation, status, endedAt].join()];
      const earlier = known.get(id);
      if (earlier?.version === version && earlier.label === labels.get(earlier.key)) return earlier;
      const { at, rows, key } = details.get({ id }) ?? {};
      const lastRun = { isRunning: status === "running", endedAt: Number(endedAt) };
      const about = { key: String(key), updatedAt: Number(at), entryCount: Number(rows) - 1, lastRun };
      return { id, agent: this.#agent, version, seenAt: Date.now(), keptIn: this, label: labels.get(key), ...about };
    });
    const ids = new Set(inRows.map(({ id }) => id));
    const archived = archivedIn(db).filter(({ id }) => !ids.has(id));
    const keys = archived.some(({ id }) => known.get(id)?.version !== ARCHIVED) ? keysIn(db) : undefined;
    return [
      ...withoutRewound(
        db,
        inRows.toSorted((a, b) => b.updatedAt - a.updatedAt),
      ),
      ...archived.map((session): ListedSession => {
        const [earlier, key] = [known.get(session.id), keys?.get(session.id) ?? session.key];
        if (earlier?.version === ARCHIVED) return earlier;
        return {
          ...session,
          key,
          label: labels.get(key),
          agent: this.#agent,
          version: ARCHIVED,
          seenAt: Date.now(),
          keptIn: this,
        };
      }),
    ];
  }

  #read<T>(work: (db: DatabaseSync) => T): Promise<T> {
    return this.#database.read(work).catch((error: unknown) => {
      throw error instanceof InputError
        ? new InputError(`${this.#database.path} cannot be read: ${error.message}`)
        : error;
    });
  }
}
