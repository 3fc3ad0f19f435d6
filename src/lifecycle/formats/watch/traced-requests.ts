import { appendFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import type { SpanInput } from "../../domain/spans.ts";
import { derived } from "../../support/derived.ts";
import { messageOf } from "../../support/errors.ts";
import { namesIn } from "../../support/files.ts";
import { readJson5 } from "../../support/json-files.ts";
import { mask } from "../../support/secrets.ts";
import { TraceReader, type TracedCall } from "../codex/trace/reader.ts";
import type { Event, ModelCall, Veil } from "../index/file-index.ts";
import { LineFile } from "../index/line-file.ts";
import { AS_WRITTEN } from "../index/reading.ts";

const manifestShape = z.object({ schema_version: z.number() });
const CLEARED = "its payload is no longer in Codex's trace";

/** Codex begins a trace each time that it loads a thread. */
export function tracesOf(
  root: string,
  threadIds: Iterable<string>,
  list = namesIn,
): { threadId: string; dir: string }[] {
  const names = list(root);
  return [...threadIds].flatMap((threadId) =>
    names.filter((name) => name.endsWith(threadId)).map((name) => ({ threadId, dir: join(root, name) })),
  );
}

const veiled = derived((veil: Veil) => derived((record: SpanInput<"request">) => veil(record)));

/** The requests of one session's threads. They wait in a private file, since together they can be gigabytes. */
export class TracedRequests implements Disposable {
  readonly #scratch: () => string;
  /** By folder. */
  readonly #readers = new Map<string, TraceReader>();
  readonly #problems = new Map<string, string>();
  readonly #byTurn = new Map<string, ModelCall[]>();
  #kept?: { path: string; lines: LineFile };

  constructor(scratch: () => string) {
    this.#scratch = scratch;
  }

  get warnings(): string[] {
    return [...this.#problems].map(([dir, problem]) => `${basename(dir)} could not be read: ${problem}`);
  }

  async read(traces: ReturnType<typeof tracesOf>): Promise<void> {
    for (const { threadId, dir } of traces) {
      try {
        const open = async (): Promise<TraceReader> =>
          new TraceReader(threadId, {
            dir,
            format: (await readJson5(join(dir, "manifest.json"), manifestShape)).schema_version,
          });
        const reader = this.#readers.get(dir) ?? (await open());
        this.#readers.set(dir, reader);
        for await (const call of reader.read()) this.#keep(call, threadId);
        this.#problems.delete(dir);
      } catch (error) {
        this.#problems.set(dir, messageOf(error));
      }
    }
  }

  /** Gives each turn its requests, in place of the provider's counts of them. */
  into(events: Event[]): Event[] {
    return events.map((event) => {
      const requests = event.kind === "turn" && this.#byTurn.get(event.turnId ?? "");
      return requests ? { ...event, requests: requests.toSorted((a, b) => a.startedAt - b.startedAt) } : event;
    });
  }

  [Symbol.dispose](): void {
    this.#kept?.lines[Symbol.dispose]();
  }

  #keep(
    { kind, threadId, turnId, request, startedAt, endedAt = startedAt, usage, error }: TracedCall,
    ownThread: string,
  ): void {
    const purpose = kind === "compaction" ? kind : threadId === ownThread ? "turn" : "subagent";
    const missing = request.missing?.includes("ENOENT") ? CLEARED : request.missing;
    const line = `${JSON.stringify({ ...request, missing, purpose })}\n`;
    const path = this.#kept?.path ?? this.#scratch();
    appendFileSync(path, line, { mode: 0o600 });
    const { lines } = (this.#kept ??= { path, lines: new LineFile(path, { keepsImages: true }) });
    const length = Buffer.byteLength(line);
    const place = { start: lines.size - length, length, position: 0 };
    const traced = (veil: Veil): SpanInput<"request"> => {
      const record = lines.read(place) as unknown as SpanInput<"request">;
      return veil === AS_WRITTEN ? record : veiled(veil)(record);
    };
    this.#byTurn.set(turnId, [
      ...(this.#byTurn.get(turnId) ?? []),
      { startedAt, endedAt, usage, error: error && mask(error), traced },
    ]);
  }
}
