import type { SpanEvent } from "../../domain/spans.ts";
import { Serial } from "../../support/async.ts";
import { WorkerEndedError } from "../../support/rpc.ts";
import { isRecord } from "../../support/values.ts";

/** Events are stored together, since a transaction costs more than what is in it. A query does not wait for this. */
const BATCH_MS = 100;

/** Any fault but the disk's or the worker's lies in the events, and would come back with them. */
const mayPass = (error: unknown): boolean =>
  error instanceof WorkerEndedError || (isRecord(error) && error.code === "ERR_SQLITE_ERROR");

/** One recording's events, each kept until it is stored. */
export class EventQueue {
  readonly #store: (events: SpanEvent[]) => Promise<void>;
  readonly #storing = new Serial();
  #events: SpanEvent[] = [];
  #isScheduled = false;

  constructor(store: (events: SpanEvent[]) => Promise<void>) {
    this.#store = store;
  }

  add(event: SpanEvent, onTried: () => void): void {
    this.#events.push(event);
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    setTimeout(() => {
      this.#isScheduled = false;
      // What could not be written waits, and the next reader is told.
      (this.#events.length > 0 ? this.flush() : this.#storing.idle()).then(onTried, onTried);
    }, BATCH_MS).unref();
  }

  /** Throws unless everything that was added before the call is stored. */
  flush(): Promise<void> {
    return this.#storing.run(async () => {
      const events = this.#events.splice(0);
      try {
        await this.#store(events);
      } catch (error) {
        if (mayPass(error)) this.#events = [...events, ...this.#events];
        throw error;
      }
    });
  }

  /** Drops what is not stored. */
  clear(): void {
    this.#events = [];
  }
}
