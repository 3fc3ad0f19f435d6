import { rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { connectWorker, type Remote, type WorkerHandle } from "../../support/rpc.ts";
import { makeScratchFolder } from "../../support/scratch.ts";
import { knownSecrets } from "../../support/secrets.ts";
import { siblingModule, startWorker } from "../../support/spawn.ts";
import type { Lane } from "./lane.ts";

/** Each takes about 200 MB, with its tokenizer and a plugin's process. */
const MAX_LANES = 4;
const LIMITS = { maxYoungGenerationSizeMb: 24 };

export type StartLane = () => WorkerHandle<Lane>;

const startInWorker: StartLane = () =>
  connectWorker(startWorker(siblingModule(import.meta.url, "evaluate-worker"), LIMITS));

/** A worker for each core, started when there is work for it, and the scratch folder that they share. */
export class Lanes implements AsyncDisposable {
  readonly scratch: string;
  readonly #home: string;
  readonly #signal: AbortSignal;
  readonly #start: StartLane;
  readonly #workers = new Map<number, WorkerHandle<Lane>>();

  constructor(home: string, signal: AbortSignal, start = startInWorker) {
    this.scratch = makeScratchFolder(join(home, "evaluating"));
    this.#home = home;
    this.#signal = signal;
    this.#start = start;
    // They are asked, since each has its plugins to end.
    signal.addEventListener("abort", () => {
      for (const { api } of this.#workers.values()) void api.stop().catch(() => undefined);
    });
  }

  /** Shares `jobs` out, in order, until they are done or the signal is aborted. The list may grow meanwhile. */
  async each<Job>(jobs: Job[], work: (lane: Remote<Lane>, job: Job) => Promise<void>): Promise<void> {
    const waiting = jobs.values();
    const keepBusy = async (_unused: unknown, index: number): Promise<void> => {
      for (const job of waiting) {
        const lane = await this.#ready(index);
        if (this.#signal.aborted) return;
        await work(lane, job);
      }
    };
    const ends = await Promise.allSettled(
      Array.from({ length: Math.min(availableParallelism(), MAX_LANES) }, keepBusy),
    );
    for (const end of ends) if (end.status === "rejected") throw end.reason;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#workers.values()].map((worker) => worker.stop()));
    await rm(this.scratch, { recursive: true, force: true });
  }

  /** One that does not answer has run out of memory, and is replaced. */
  async #ready(index: number): Promise<Remote<Lane>> {
    const known = this.#workers.get(index);
    const worker = known ?? this.#start();
    this.#workers.set(index, worker);
    try {
      await worker.api.prepare({ home: this.#home, scratch: this.scratch, secrets: knownSecrets() });
      return worker.api;
    } catch (error) {
      if (!known) throw error;
      this.#workers.delete(index);
      return this.#ready(index);
    }
  }
}
