import type { QueryArgs, QueryName, QueryResult } from "../analysis/queries.ts";
import { siblingModule, startWorker } from "../support/rpc.ts";
import { Recorder } from "./recorder.ts";
import type { SpanEvent } from "./spans.ts";
import type { RecordingWorker } from "./worker.ts";

/** A shorter value would also match ordinary text. */
const MIN_SECRET_LENGTH = 6;

/** The way to every recording. Writing, tokenizing and analysis all happen in one worker. */
export class Recordings {
  readonly #worker = startWorker<RecordingWorker>(siblingModule(import.meta.url, "worker"));
  readonly #unsent = new Map<string, SpanEvent[]>();
  readonly #writeErrors = new Map<string, unknown>();

  /** From now on, this value is masked wherever it would be recorded. */
  addSecret(secret: string): void {
    if (secret.length >= MIN_SECRET_LENGTH) void this.#worker.api.addSecret(secret);
  }

  async recorder(file: string, onChange: () => void): Promise<Recorder> {
    const emit = (event: SpanEvent): void => {
      const batch = this.#unsent.get(file);
      if (batch) return void batch.push(event);
      this.#unsent.set(file, [event]);
      setImmediate(() => void this.#flush(file).then(onChange));
    };
    return new Recorder(emit, await this.#worker.api.resume(file));
  }

  /** Sees everything that was recorded before the call. */
  async query<Name extends QueryName>(file: string, name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    await this.#flush(file);
    // A write has no caller to fail, so the next reader is told that the recording has a gap.
    const cause = this.#writeErrors.get(file);
    if (this.#writeErrors.delete(file)) throw new Error(`Could not write to ${file}: ${String(cause)}`, { cause });
    return (await this.#worker.api.query(file, name, args)) as QueryResult<Name>;
  }

  async close(file: string): Promise<void> {
    await this.#flush(file);
    await this.#worker.api.close(file);
  }

  stop(): Promise<void> {
    return this.#worker.stop();
  }

  async #flush(file: string): Promise<void> {
    const events = this.#unsent.get(file);
    this.#unsent.delete(file);
    if (events)
      await this.#worker.api.append(file, events).catch((error: unknown) => this.#writeErrors.set(file, error));
  }
}
