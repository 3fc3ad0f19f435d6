import type { StatementSync } from "node:sqlite";
import type { Step } from "../domain/source.ts";
import type { Span, SpanKind } from "../domain/spans.ts";
import { derived } from "../support/derived.ts";
import type { ErrorData } from "../support/errors.ts";
import type { ContentStore } from "./content.ts";
import { upgradedInput, upgradedSteps } from "./upgrades.ts";

const COLUMNS = "id, parentId, rootId, turn, kind, background, startedAt, endedAt, input, output, error";

type Row = Omit<Span, "background" | "error"> & {
  background: number;
  input: string;
  output: string | null;
  error: string | null;
};

/** A row holds only references to its payloads, so it is small however large they are. */
class StoredStep implements Span {
  readonly id: number;
  readonly parentId: number | null;
  readonly rootId: number;
  readonly turn: number | null;
  readonly kind: SpanKind;
  readonly background: boolean;
  readonly startedAt: number;
  readonly endedAt: number | null;
  readonly error: ErrorData | null;
  readonly #input: string;
  readonly #output: string | null;
  readonly #content: ContentStore;

  constructor(row: Row, content: ContentStore) {
    this.id = row.id;
    this.parentId = row.parentId;
    this.rootId = row.rootId;
    this.turn = row.turn;
    this.kind = row.kind;
    this.background = row.background === 1;
    this.startedAt = row.startedAt;
    this.endedAt = row.endedAt;
    this.error = row.error === null ? null : (content.read(row.error) as ErrorData);
    this.#input = row.input;
    this.#output = row.output;
    this.#content = content;
  }

  get input(): unknown {
    return upgradedInput(this.kind, this.#content.read(this.#input));
  }

  get output(): unknown {
    return this.#output === null ? undefined : this.#content.read(this.#output);
  }
}

/** Reads a recording's spans, and reads again only what has changed. */
export class StoredSteps {
  readonly #sql: (text: string) => StatementSync;
  readonly #content: ContentStore;
  readonly #stepsUnder = derived((root: Step): Step[] =>
    upgradedSteps(root, this.#select("rootId = ? AND kind != 'frame'", root.id), () =>
      this.#select("id = (SELECT min(id) FROM spans WHERE kind = 'read-mirror' AND id > ?)", root.id).at(0),
    ),
  );
  readonly #changedRoots = new Set<number>();
  #roots?: Step[];
  #dataVersion?: unknown;
  #hasLooked = false;

  constructor(sql: (text: string) => StatementSync, content: ContentStore) {
    this.#sql = sql;
    this.#content = content;
  }

  /** Without a root, anything may have changed. */
  changed(rootId?: number): void {
    if (rootId === undefined) this.#roots = undefined;
    else if (this.#roots) this.#changedRoots.add(rootId);
  }

  roots(): readonly Step[] {
    if (this.#hasBeenWrittenTo() || !this.#roots) {
      this.#roots = this.#select("parentId IS NULL AND kind != 'frame'");
    } else if (this.#changedRoots.size > 0) {
      const fresh = [...this.#changedRoots].flatMap((id) => this.#select("id = ? AND kind != 'frame'", id));
      const unchanged = this.#roots.filter(({ id }) => !this.#changedRoots.has(id));
      this.#roots = [...unchanged, ...fresh].toSorted((a, b) => a.id - b.id);
    }
    this.#changedRoots.clear();
    return this.#roots;
  }

  stepsOf(root: Step, kinds?: readonly SpanKind[]): Step[] {
    // Frames are most of a recording's spans, and only one pane shows them.
    if (kinds?.includes("frame")) return this.#select("rootId = ?", root.id).filter(({ kind }) => kinds.includes(kind));
    const steps = this.#stepsUnder(root);
    return kinds ? steps.filter(({ kind }) => kinds.includes(kind)) : steps;
  }

  step(id: number): Step | undefined {
    const [stored] = this.#select("id = ?", Math.abs(id));
    return stored && id < 0 ? this.stepsOf(stored).find((step) => step.id === id) : stored;
  }

  /** By another process. One look serves a whole query, which asks for the roots at every step. */
  #hasBeenWrittenTo(): boolean {
    if (this.#hasLooked) return false;
    this.#hasLooked = true;
    queueMicrotask(() => (this.#hasLooked = false));
    const before = this.#dataVersion;
    this.#dataVersion = this.#sql("PRAGMA data_version").get()?.data_version;
    return this.#dataVersion !== before;
  }

  #select(where: string, ...values: number[]): Step[] {
    const rows = this.#sql(`SELECT ${COLUMNS} FROM spans WHERE ${where} ORDER BY id`).all(...values);
    return rows.map((row) => new StoredStep(row as unknown as Row, this.#content) as Step);
  }
}
