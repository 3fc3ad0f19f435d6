import { availableParallelism } from "node:os";
import { sum } from "../../support/basics.ts";
import { connectWorker, type Remote, type WorkerHandle } from "../../support/rpc.ts";
import { siblingModule, startWorker } from "../../support/spawn.ts";
import type { ReaderContext, SessionReader } from "./reader.ts";

export type Reader = Remote<SessionReader>;
export type StartReader = () => WorkerHandle<SessionReader>;

/** By default each reader would take some 50 MB more, and be no faster for it. */
const LIMITS = { maxYoungGenerationSizeMb: 24 };

const startInWorker: StartReader = () =>
  connectWorker(startWorker(siblingModule(import.meta.url, "scan-worker"), LIMITS));

interface Core {
  gauge: Float64Array;
  reader?: WorkerHandle<SessionReader>;
}

/** One reader for each core, started when there is work for it. */
export class Readers implements AsyncDisposable {
  readonly #cores: Core[] = Array.from({ length: availableParallelism() }, () => ({
    gauge: new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT)),
  }));
  readonly #signal: AbortSignal;
  readonly #start: StartReader;

  constructor(signal: AbortSignal, start = startInWorker) {
    this.#signal = signal;
    this.#start = start;
    // They are asked, since ending a thread in the middle of an SQLite call can take the whole process down.
    signal.addEventListener("abort", () => {
      for (const { reader } of this.#cores) void reader?.api.stop().catch(() => undefined);
    });
  }

  /** Of the sessions that are being read now. */
  get bytesRead(): number {
    return sum(this.#cores, ({ gauge }) => gauge[0] ?? 0);
  }

  /** Shares `jobs` out, in order. One that fails, or even ends its reader, costs only itself. */
  async each<Job>(
    jobs: Job[],
    context: Omit<ReaderContext, "gauge">,
    work: (reader: Reader, job: Job) => Promise<void>,
    onFailure: (job: Job, error: unknown) => void,
  ): Promise<void> {
    const waiting = jobs.values();
    const keepBusy = async (core: Core): Promise<void> => {
      let reader: Reader | undefined;
      for (const job of waiting) {
        if (this.#signal.aborted) return;
        reader ??= await this.#prepare(core, context);
        try {
          await work(reader, job);
        } catch (error) {
          if (!this.#signal.aborted) onFailure(job, error);
          reader = undefined;
        }
      }
    };
    await Promise.all(this.#cores.map(keepBusy));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#cores.flatMap(({ reader }) => reader?.stop() ?? []));
  }

  /** A reader that does not answer has run out of memory, and is replaced. */
  async #prepare(core: Core, context: Omit<ReaderContext, "gauge">): Promise<Reader> {
    const isNew = !core.reader;
    core.reader ??= this.#start();
    try {
      await core.reader.api.prepare({ ...context, gauge: core.gauge });
      if (this.#signal.aborted) await core.reader.api.stop();
      return core.reader.api;
    } catch (error) {
      if (isNew) throw error;
      core.reader = undefined;
      return this.#prepare(core, context);
    }
  }
}
