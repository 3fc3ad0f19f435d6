import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import type { ConversationSource, Step } from "../domain/source.ts";
import { STOPPED, type SpanEvent, type SpanKind } from "../domain/spans.ts";
import { InputError } from "../support/errors.ts";
import { ContentStore } from "./content.ts";
import { DamagedRecordingError } from "./damage.ts";
import type { Exportable } from "./masked-copy.ts";
import { FORMAT_VERSION, SCHEMA, versionOfRecording } from "./schema.ts";
import { StoredSteps } from "./stored-steps.ts";
import { shapesOf } from "./vocabulary.ts";

/** A worker may crash between storing a batch and saying so, and the batch then comes again. */
const START_SPAN = "INSERT OR REPLACE INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?, NULL, NULL)";
const END_SPAN = "UPDATE spans SET endedAt = ?, output = ?, error = ? WHERE id = ? RETURNING rootId";

/** A reply that streams in is cut at any point, so no mask would match it. Its whole text is in a later frame. */
const isFragment = (step: Step | undefined): boolean =>
  step?.kind === "frame" && /delta$/i.test(step.input.method ?? "");

/** One session's spans, in SQLite. It is synchronous, so it lives in a worker. */
export class StoredRecording implements ConversationSource {
  readonly kept: ConversationSource["kept"];
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  readonly #content: ContentStore;
  readonly #steps: StoredSteps;
  readonly #blobOf = (hash: string): string | undefined =>
    this.#sql("SELECT json FROM content WHERE hash = ?").get(hash)?.json as string | undefined;

  /** A `foreign` one is a private copy of someone's export. */
  constructor(file: string, { foreign = false } = {}) {
    if (!foreign) this.kept = { get: (key) => this.#kept(key), set: (key, value) => this.#keep(key, value) };
    this.#db = new DatabaseSync(file, { timeout: 5000 });
    this.#content = new ContentStore({
      get: this.#blobOf,
      putIfAbsent: (hash, json) => void this.#sql("INSERT OR IGNORE INTO content VALUES (?, ?)").run(hash, json),
    });
    this.#steps = new StoredSteps((text) => this.#sql(text), this.#content);
    try {
      const version = versionOfRecording(this.#db);
      if (version > FORMAT_VERSION)
        throw new InputError(`${foreign ? "it" : file} was written by a newer Turnscope (format ${version})`);
      this.#db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
      if (version === 0) this.#transaction(() => this.#db.exec(SCHEMA));
    } catch (error) {
      this.#db.close();
      throw error;
    }
  }

  /** Ends the spans that a crash left open, and says where the numbering goes on. Throws if the file is damaged. */
  resume(): { spanId: number; turn: number } {
    if (this.#sql("PRAGMA quick_check(1)").get()?.quick_check !== "ok")
      throw new DamagedRecordingError("some of its pages cannot be read");
    const error = JSON.stringify({ name: "Error", message: STOPPED });
    this.#sql("UPDATE spans SET endedAt = startedAt, error = ? WHERE endedAt IS NULL").run(error);
    this.#steps.changed();
    const last = this.#sql("SELECT max(id) AS spanId, max(turn) AS turn FROM spans").get();
    return { spanId: Number(last?.spanId), turn: Number(last?.turn) };
  }

  /** Stores all of `events` or none, with their credentials masked. */
  append(events: SpanEvent[]): void {
    const pack = (value: unknown): string | null => (value === undefined ? null : this.#content.write(value));
    this.#transaction(() => {
      for (const event of events) {
        if (event.type === "start") {
          const { id, parentId, rootId, turn, kind, background, startedAt } = event.span;
          this.#sql(START_SPAN).run(id, parentId, rootId, turn, kind, Number(background), startedAt, pack(event.input));
          this.#steps.changed(rootId);
        } else {
          const ended = this.#sql(END_SPAN).get(event.endedAt, pack(event.output), pack(event.error), event.id);
          if (ended) this.#steps.changed(Number(ended.rootId));
        }
      }
    });
  }

  roots(): readonly Step[] {
    return this.#steps.roots();
  }

  stepsOf(root: Step, kinds?: readonly SpanKind[]): Step[] {
    return this.#steps.stepsOf(root, kinds);
  }

  step(id: number): Step | undefined {
    return this.#steps.step(id);
  }

  has(): boolean {
    return true;
  }

  get exportable(): Exportable {
    const write: Exportable["write"] = (into, copy) => {
      for (const row of this.#db.prepare("SELECT * FROM spans ORDER BY id").iterate()) {
        if (row.kind === "frame" && isFragment(this.step(Number(row.id)))) continue;
        for (const [column, shape] of Object.entries(shapesOf(row.kind as SpanKind)))
          row[column] &&= copy(String(row[column]), shape);
        const values: SQLInputValue[] = Object.values(row);
        into.prepare(`INSERT INTO spans VALUES (${values.map(() => "?").join()})`).run(...values);
      }
    };
    return { source: this, blobOf: this.#blobOf, write };
  }

  close(): void {
    this.#db.close();
  }

  #kept(key: string): unknown {
    const json = this.#sql("SELECT json FROM kept WHERE key = ?").get(key)?.json;
    return typeof json === "string" ? JSON.parse(json) : undefined;
  }

  #keep(key: string, value: unknown): void {
    try {
      this.#sql("INSERT OR REPLACE INTO kept VALUES (?, ?)").run(key, JSON.stringify(value));
    } catch {
      // On a full disk, it is only worked out again.
    }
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
