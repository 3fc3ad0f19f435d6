import { DatabaseSync, type SQLInputValue, type SQLTagStore } from "node:sqlite";
import { z } from "zod";
import { InputError, type ErrorData } from "../support/errors.ts";
import { parseRecord } from "../support/files.ts";
import { ContentStore } from "./content.ts";
import type { Recording, SpanFilter } from "./recording.ts";
import { STOPPED, type Span, type SpanEvent, type SpanInput, type SpanKind, type SpanOutput } from "./spans.ts";

const FORMAT_VERSION = 1;
export const SCHEMA = `
  CREATE TABLE spans (
    id INTEGER PRIMARY KEY, parentId INTEGER, rootId INTEGER NOT NULL, turn INTEGER, kind TEXT NOT NULL,
    background INTEGER NOT NULL, startedAt REAL NOT NULL, endedAt REAL, input TEXT NOT NULL, output TEXT, error TEXT
  );
  CREATE INDEX spans_by_root ON spans (rootId, kind);
  CREATE INDEX spans_by_kind ON spans (kind);
  CREATE TABLE content (hash TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE about (json TEXT NOT NULL);
  PRAGMA user_version = ${FORMAT_VERSION};
`;
const SPAN_COLUMNS = "id, parentId, rootId, turn, kind, background, startedAt, endedAt, error";

const aboutShape = z.object({ title: z.string(), pins: z.array(z.string().min(1)) }).catch({ title: "", pins: [] });
export type About = z.infer<typeof aboutShape>;

/** One session's spans, in SQLite. It is synchronous, so it lives in a worker. */
export class StoredRecording implements Recording {
  readonly #db: DatabaseSync;
  readonly #sql: SQLTagStore;
  readonly #content: ContentStore;

  /** `name` is what to call the file in an error. */
  constructor(file: string, name = file) {
    this.#db = new DatabaseSync(file, { timeout: 5000 });
    const version = Number(this.#db.prepare("PRAGMA user_version").get()?.user_version);
    if (version > FORMAT_VERSION) {
      this.#db.close();
      throw new InputError(`${name} was written by a newer Turnscope (format ${version})`);
    }
    this.#db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    this.#sql = this.#db.createTagStore();
    this.#content = new ContentStore({
      get: (hash) => this.#sql.get`SELECT json FROM content WHERE hash = ${hash}`?.json as string | undefined,
      putIfAbsent: (hash, json) => void this.#sql.run`INSERT OR IGNORE INTO content VALUES (${hash}, ${json})`,
    });
    if (version === 0) this.#transaction(() => this.#db.exec(SCHEMA));
  }

  /** Only an exported recording says this itself; a session keeps it beside its recording. */
  get about(): About {
    const hasTable = this.#sql.get`SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'about'`;
    return aboutShape.parse(parseRecord(String(hasTable && this.#sql.get`SELECT json FROM about`?.json)));
  }

  /** Ends the spans that a crash left open, and says where the numbering goes on. */
  resume(): { spanId: number; turn: number } {
    const error = JSON.stringify({ name: "Error", message: STOPPED });
    this.#sql.run`UPDATE spans SET endedAt = startedAt, error = ${error} WHERE endedAt IS NULL`;
    const last = this.#sql.get`SELECT max(id) AS spanId, max(turn) AS turn FROM spans`;
    return { spanId: Number(last?.spanId), turn: Number(last?.turn) };
  }

  /** Stores all of `events` or none, with `secrets` and whatever looks like one masked. */
  append(events: SpanEvent[], secrets: ReadonlySet<string>): void {
    const pack = (json: string | undefined): string | null =>
      json ? this.#content.write(JSON.parse(json), secrets) : null;
    this.#transaction(() => {
      for (const event of events) {
        if (event.type === "start") {
          const { id, parentId, rootId, turn, kind, background, startedAt } = event.span;
          this.#sql.run`INSERT INTO spans (id, parentId, rootId, turn, kind, background, startedAt, input) VALUES
            (${id}, ${parentId}, ${rootId}, ${turn}, ${kind}, ${Number(background)}, ${startedAt}, ${pack(event.input)})`;
        } else {
          this.#sql.run`UPDATE spans SET endedAt = ${event.endedAt}, output = ${pack(event.output)},
            error = ${pack(event.error)} WHERE id = ${event.id}`;
        }
      }
    });
  }

  spans<Kind extends SpanKind = SpanKind>(filter: SpanFilter<Kind>): Span<Kind>[] {
    const conditions: [sql: string, value: SQLInputValue | undefined][] = [
      ["kind IN (SELECT value FROM json_each(?))", filter.kinds && JSON.stringify(filter.kinds)],
      ["kind != ?", filter.exceptKind],
      ["id = ?", filter.id],
      ["rootId = ?", filter.rootId],
      ["parentId IS ?", filter.parentId],
      ["turn = ?", filter.turn],
      ["error IS NOT ?", filter.failed && null],
    ];
    const given = conditions.filter(([, value]) => value !== undefined);
    const where = given.map(([sql]) => sql).join(" AND ") || "true";
    const statement = this.#db.prepare(`SELECT ${SPAN_COLUMNS} FROM spans WHERE ${where} ORDER BY id`);
    return statement.all(...given.map(([, value]) => value ?? null)).map((row) => ({
      ...(row as unknown as Span<Kind>),
      background: row.background === 1,
      error: typeof row.error === "string" ? (this.#content.read(row.error) as ErrorData) : null,
    }));
  }

  input<Kind extends SpanKind>({ id }: Span<Kind>): SpanInput<Kind> {
    return this.#content.read(
      String(this.#sql.get`SELECT input FROM spans WHERE id = ${id}`?.input),
    ) as SpanInput<Kind>;
  }

  output<Kind extends SpanKind>(span: Span<Kind> | undefined): SpanOutput<Kind> | undefined {
    const stored = span && this.#sql.get`SELECT output FROM spans WHERE id = ${span.id}`?.output;
    return typeof stored === "string" ? (this.#content.read(stored) as SpanOutput<Kind>) : undefined;
  }

  last<Kind extends SpanKind>(kind: Kind, rootId: number): Span<Kind> | undefined {
    return this.spans({ kinds: [kind], rootId }).at(-1);
  }

  close(): void {
    this.#db.close();
  }

  #transaction(work: () => void): void {
    this.#db.exec("BEGIN IMMEDIATE");
    try {
      work();
      this.#db.exec("COMMIT");
    } catch (error) {
      this.#content.forgetWrites();
      // On a full disk, SQLite has rolled back already.
      if (this.#db.isTransaction) this.#db.exec("ROLLBACK");
      throw error;
    }
  }
}
