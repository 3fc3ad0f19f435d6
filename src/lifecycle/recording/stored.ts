import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import type { Recording, SpanFilter } from "../domain/source.ts";
import { STOPPED, type Span, type SpanEvent, type SpanInput, type SpanKind, type SpanOutput } from "../domain/spans.ts";
import { InputError, type ErrorData } from "../support/errors.ts";
import { parseRecord } from "../support/values.ts";
import { ContentStore } from "./content.ts";

const FORMAT_VERSION = 1;
export const SCHEMA = `
  CREATE TABLE spans (
    id INTEGER PRIMARY KEY, parentId INTEGER, rootId INTEGER NOT NULL, turn INTEGER, kind TEXT NOT NULL,
    background INTEGER NOT NULL, startedAt REAL NOT NULL, endedAt REAL, input TEXT NOT NULL, output TEXT, error TEXT
  );
  CREATE INDEX spans_by_root ON spans (rootId, kind);
  CREATE INDEX spans_by_kind ON spans (kind, turn);
  CREATE TABLE content (hash TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE kept (key TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE about (json TEXT NOT NULL);
  PRAGMA user_version = ${FORMAT_VERSION};
`;
const START_SPAN = "INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?, NULL, NULL)";
const END_SPAN = "UPDATE spans SET endedAt = ?, output = ?, error = ? WHERE id = ?";
const SPAN_COLUMNS = "id, parentId, rootId, turn, kind, background, startedAt, endedAt, error";

export interface About {
  title: string;
  pins: string[];
}

/** One session's spans, in SQLite. It is synchronous, so it lives in a worker. */
export class StoredRecording implements Recording {
  readonly keep: Recording["keep"];
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  readonly #content: ContentStore;

  /** A `foreign` one is a private copy of someone's export. */
  constructor(file: string, { foreign = false } = {}) {
    if (!foreign) this.keep = this.#keep.bind(this);
    this.#db = new DatabaseSync(file, { timeout: 5000 });
    const version = Number(this.#db.prepare("PRAGMA user_version").get()?.user_version);
    if (version > FORMAT_VERSION) {
      this.#db.close();
      throw new InputError(`${foreign ? "it" : file} was written by a newer Turnscope (format ${version})`);
    }
    this.#db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    this.#content = new ContentStore({
      get: (hash) => this.#sql("SELECT json FROM content WHERE hash = ?").get(hash)?.json as string | undefined,
      putIfAbsent: (hash, json) => void this.#sql("INSERT OR IGNORE INTO content VALUES (?, ?)").run(hash, json),
    });
    if (version === 0) this.#transaction(() => this.#db.exec(SCHEMA));
  }

  /** Only an exported recording says this itself; a session keeps it beside its recording. */
  get about(): About {
    const hasTable = this.#sql("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'about'").get();
    const { title, pins } = parseRecord(String(hasTable && this.#sql("SELECT json FROM about").get()?.json)) ?? {};
    return {
      title: typeof title === "string" ? title : "",
      pins: Array.isArray(pins) ? pins.filter((pin): pin is string => typeof pin === "string" && pin !== "") : [],
    };
  }

  /** Ends the spans that a crash left open, and says where the numbering goes on. */
  resume(): { spanId: number; turn: number } {
    const error = JSON.stringify({ name: "Error", message: STOPPED });
    this.#sql("UPDATE spans SET endedAt = startedAt, error = ? WHERE endedAt IS NULL").run(error);
    const last = this.#sql("SELECT max(id) AS spanId, max(turn) AS turn FROM spans").get();
    return { spanId: Number(last?.spanId), turn: Number(last?.turn) };
  }

  /** Stores all of `events` or none, with their credentials masked. */
  append(events: SpanEvent[]): void {
    const pack = (json: string | undefined): string | null => (json ? this.#content.write(JSON.parse(json)) : null);
    this.#transaction(() => {
      for (const event of events) {
        if (event.type === "start") {
          const { id, parentId, rootId, turn, kind, background, startedAt } = event.span;
          this.#sql(START_SPAN).run(id, parentId, rootId, turn, kind, Number(background), startedAt, pack(event.input));
        } else {
          this.#sql(END_SPAN).run(event.endedAt, pack(event.output), pack(event.error), event.id);
        }
      }
    });
  }

  spans<Kind extends SpanKind = SpanKind>(filter: SpanFilter<Kind>): Span<Kind>[] {
    const conditions: [sql: string, value: SQLInputValue | undefined][] = [
      ["kind != ?", filter.exceptKind],
      ["id = ?", filter.id],
      ["rootId = ?", filter.rootId],
      ["parentId IS ?", filter.parentId],
      ["turn = ?", filter.turn],
      ["error IS NOT ?", filter.failed && null],
    ];
    const given = conditions.filter(([, value]) => value !== undefined);
    const { kinds } = filter;
    const where = [kinds ? `kind IN (${kinds.map(() => "?").join()})` : "true", ...given.map(([sql]) => sql)].join(
      " AND ",
    );
    const statement = this.#sql(`SELECT ${SPAN_COLUMNS} FROM spans WHERE ${where} ORDER BY id`);
    return statement.all(...(kinds ?? []), ...given.map(([, value]) => value ?? null)).map((row) => ({
      ...(row as unknown as Span<Kind>),
      background: row.background === 1,
      error: typeof row.error === "string" ? (this.#content.read(row.error) as ErrorData) : null,
    }));
  }

  input<Kind extends SpanKind>({ id }: Span<Kind>): SpanInput<Kind> {
    return this.#content.read(
      String(this.#sql("SELECT input FROM spans WHERE id = ?").get(id)?.input),
    ) as SpanInput<Kind>;
  }

  output<Kind extends SpanKind>(span: Span<Kind> | undefined): SpanOutput<Kind> | undefined {
    const stored = span && this.#sql("SELECT output FROM spans WHERE id = ?").get(span.id)?.output;
    return typeof stored === "string" ? (this.#content.read(stored) as SpanOutput<Kind>) : undefined;
  }

  last<Kind extends SpanKind>(kind: Kind, rootId: number): Span<Kind> | undefined {
    return this.spans({ kinds: [kind], rootId }).at(-1);
  }

  close(): void {
    this.#db.close();
  }

  #keep<T>(key: string, compute: () => T): T {
    const json = this.#sql("SELECT json FROM kept WHERE key = ?").get(key)?.json;
    if (typeof json === "string") return JSON.parse(json) as T;
    const value = compute();
    try {
      this.#sql("INSERT OR REPLACE INTO kept VALUES (?, ?)").run(key, JSON.stringify(value));
    } catch {
      // On a full disk, it is only worked out again.
    }
    return value;
  }

  /** Not `createTagStore`, whose statements keep the file open after `close`. */
  #sql(text: string): StatementSync {
    const statement = this.#statements.get(text) ?? this.#db.prepare(text);
    this.#statements.set(text, statement);
    return statement;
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
