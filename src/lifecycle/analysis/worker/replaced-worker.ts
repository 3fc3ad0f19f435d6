import type { Worker } from "node:worker_threads";
import { connectWorker, remoteOf, WorkerEndedError, type Remote, type WorkerHandle } from "../../support/rpc.ts";
import { startAnalysisWorker } from "./start-worker.ts";
import type { AnalysisWorker } from "./worker.ts";

/** The analysis worker. If it crashes, another takes its place, and each unanswered call is made once more. */
export class ReplacedWorker {
  readonly api: Remote<AnalysisWorker> = remoteOf((method, args) => this.#call(method, args));
  #current: WorkerHandle<AnalysisWorker>;
  #isStopped = false;

  constructor(first: Worker) {
    this.#current = connectWorker(first);
  }

  forget(): void {
    this.#current.forget();
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    return this.#current.stop();
  }

  async #call(method: string, args: unknown[]): Promise<unknown> {
    const attempt = (): Promise<unknown> => {
      if (this.#current.hasEnded() && !this.#isStopped) this.#current = connectWorker(startAnalysisWorker());
      return this.#current.call(method, args);
    };
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof WorkerEndedError) return attempt();
      throw error;
    }
  }
}
