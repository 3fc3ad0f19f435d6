import { AsyncLocalStorage } from "node:async_hooks";
import type { LogEntry, SpanEvent, SpanInput, SpanKind, SpanOutput, SpanRef } from "../domain/spans.ts";
import { toErrorData } from "../support/errors.ts";
import { snapshot } from "../support/snapshot.ts";
import { isRecord } from "../support/values.ts";

export interface OpenSpan<Kind extends SpanKind> extends SpanRef {
  end(output: SpanOutput<Kind>, at?: number): void;
  fail(error: unknown, at?: number): void;
}

const now = (): number => performance.timeOrigin + performance.now();

/** Among an engine's parameters are Sets and signals, which JSON would blank out. */
function asStored<T>(value: T): T {
  if (!isRecord(value)) return snapshot(value);
  const fields = Object.entries(value).filter(([, item]) => !(item instanceof AbortSignal));
  return snapshot(
    Object.fromEntries(fields.map(([name, item]) => [name, item instanceof Set ? [...item] : item])),
  ) as T;
}

/** Writes one session's spans. A span's parent is the one inside which it was started, however asynchronously. */
export class Recorder {
  readonly #emit: (event: SpanEvent) => void;
  readonly #ambient = new AsyncLocalStorage<SpanRef | undefined>();
  readonly #open = new Set<number>();
  #lastId: number;
  #lastTurn: number;

  constructor(emit: (event: SpanEvent) => void, last: { spanId: number; turn: number }) {
    this.#emit = emit;
    this.#lastId = last.spanId;
    this.#lastTurn = last.turn;
  }

  get current(): SpanRef | undefined {
    return this.#ambient.getStore();
  }

  isOpen(span: SpanRef): boolean {
    return this.#open.has(span.id);
  }

  /** Runs `work` so that what it records goes under `parent`. */
  under<T>(parent: SpanRef | undefined, work: () => T): T {
    return this.#ambient.run(parent, work);
  }

  inBackground<T>(work: () => T): T {
    return this.under(this.current && { ...this.current, background: true }, work);
  }

  begin<Kind extends SpanKind>(kind: Kind, input: SpanInput<Kind>, startedAt = now()): OpenSpan<Kind> {
    const parent = this.current;
    const id = ++this.#lastId;
    const ref: SpanRef = {
      id,
      rootId: parent?.rootId ?? id,
      turn: kind === "turn" ? ++this.#lastTurn : (parent?.turn ?? null),
      background: parent !== undefined && (parent.background || !this.isOpen(parent)),
    };
    this.#open.add(id);
    this.#emit({
      type: "start",
      span: { ...ref, parentId: parent?.id ?? null, kind, startedAt },
      input: asStored(input ?? {}),
    });

    const finish = (result: { output?: unknown; error?: object }, endedAt = now()): void => {
      if (this.#open.delete(id)) this.#emit({ type: "end", id, endedAt, ...result });
    };
    return {
      ...ref,
      end: (output, at) => finish({ output: asStored(output) }, at),
      fail: (error, at) => finish({ error: asStored(toErrorData(error)) }, at),
    };
  }

  async record<Kind extends SpanKind, Output extends SpanOutput<Kind>>(
    kind: Kind,
    input: SpanInput<Kind>,
    work: (span: SpanRef) => Promise<Output> | Output,
  ): Promise<Output> {
    const span = this.begin(kind, input);
    const { id, rootId, turn, background } = span;
    const ref = { id, rootId, turn, background };
    try {
      const output = await this.under(ref, () => work(ref));
      span.end(output);
      return output;
    } catch (error) {
      span.fail(error);
      throw error;
    }
  }

  log(entry: LogEntry): void {
    this.begin("log", entry).end(undefined);
  }
}
