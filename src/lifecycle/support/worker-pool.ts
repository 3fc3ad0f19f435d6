import { availableParallelism } from "node:os";
import { connectWorker, type Remote, type WorkerHandle } from "./rpc.ts";
import { siblingModule, startWorker } from "./spawn.ts";

/** By default each worker would take some 50 MB more, and be no faster for it. */
const LIMITS = { maxYoungGenerationSizeMb: 24 };

export type StartWorker<Api> = () => WorkerHandle<Api>;

export const inWorker =
  <Api>(module: ReturnType<typeof siblingModule>): StartWorker<Api> =>
  () =>
    connectWorker(startWorker(module, LIMITS));

/** A worker for each core, started when there is work for it. */
export class WorkerPool<Api extends { stop(): void }> implements AsyncDisposable {
  readonly size: number;
  readonly #start: StartWorker<Api>;
  protected readonly signal: AbortSignal;
  readonly #workers = new Map<number, WorkerHandle<Api>>();

  constructor(start: StartWorker<Api>, signal: AbortSignal, most = Infinity) {
    this.size = Math.min(availableParallelism(), most);
    this.#start = start;
    this.signal = signal;
    // They are asked, since ending a thread in the middle of an SQLite call can take the whole process down.
    signal.addEventListener("abort", () => {
      for (const { call } of this.#workers.values()) void call("stop", []).catch(() => undefined);
    });
  }

  /**
   * Shares `jobs` out, in order, until they are done or the signal is aborted. `prepare`
   * readies a worker for them, and again one that takes the place of a worker that has ended.
   */
  async each<Job>(
    jobs: Job[],
    prepare: (worker: Remote<Api>, slot: number) => Promise<void>,
    work: (worker: Remote<Api>, job: Job) => Promise<void>,
  ): Promise<void> {
    const waiting = jobs.values();
    const keepBusy = async (_unused: unknown, slot: number): Promise<void> => {
      let worker: WorkerHandle<Api> | undefined;
      for (const job of waiting) {
        if (!worker || worker.hasEnded()) await prepare((worker = this.#workerAt(slot)).api, slot);
        if (this.signal.aborted) return;
        await work(worker.api, job);
      }
    };
    const ends = await Promise.allSettled(Array.from({ length: this.size }, keepBusy));
    for (const end of ends) if (end.status === "rejected") throw end.reason;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#workers.values()].map((worker) => worker.stop()));
  }

  #workerAt(slot: number): WorkerHandle<Api> {
    if (this.#workers.get(slot)?.hasEnded() !== false) this.#workers.set(slot, this.#start());
    return this.#workers.get(slot) as WorkerHandle<Api>;
  }
}
