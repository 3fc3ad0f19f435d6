import { sum } from "../../support/basics.ts";
import type { Remote } from "../../support/rpc.ts";
import { siblingModule } from "../../support/spawn.ts";
import { inWorker, WorkerPool, type StartWorker } from "../../support/worker-pool.ts";
import { SessionReader, type ReaderContext } from "./reader.ts";
export type Reader = Remote<SessionReader>;
export type StartReader = StartWorker<SessionReader>;

/** Reads sessions on every core, and knows how far each has come. */
export class Readers extends WorkerPool<SessionReader> {
  readonly #gauges = Array.from(
    { length: this.size },
    () => new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT)),
  );

  constructor(signal: AbortSignal, start: StartReader = inWorker(siblingModule(import.meta.url, "scan-worker"))) {
    super(start, signal);
  }

  /** Of the sessions that are being read now. */
  get bytesRead(): number {
    return sum(this.#gauges, ([bytes = 0]) => bytes);
  }

  /** A job that fails, or even ends its reader, costs only itself. */
  read<Job>(
    jobs: Job[],
    context: Omit<ReaderContext, "gauge">,
    work: (reader: Reader, job: Job) => Promise<void>,
    onFailure: (job: Job, error: unknown) => void,
  ): Promise<void> {
    return this.each(
      jobs,
      (reader, slot) => reader.prepare({ ...context, gauge: this.#gauges[slot] as Float64Array }),
      (reader, job) =>
        work(reader, job).catch((error: unknown) => (this.signal.aborted ? undefined : onFailure(job, error))),
    );
  }
}
