import { EventEmitter } from "node:events";
import type { Worker } from "node:worker_threads";

const MAX_IDLE = 4;

/** Passes workers on from one test to the next, with their code compiled and the tokenizer loaded. */
class WorkerPool {
  #returned: { kind: string; worker: Worker }[] = [];
  #idle: { kind: string; worker: Worker }[] = [];

  /** Stands in for a new worker. Terminating it gives the real one back. */
  lend(file: string, start: (file: string) => Worker) {
    // A worker keeps the environment that it started with.
    const kind = JSON.stringify([file, process.env]);
    const index = this.#idle.findIndex((each) => each.kind === kind);
    const worker = index < 0 ? start(file) : this.#idle.splice(index, 1)[0].worker;

    const loan = new EventEmitter();
    let unanswered = 0;
    let hasEnded = false;
    const onMessage = (message) => ((unanswered -= 1), loan.emit("message", message));
    const onEnd = () => {
      hasEnded = true;
      worker.off("message", onMessage).off("exit", onEnd);
      loan.emit("exit");
    };
    worker.on("message", onMessage).on("exit", onEnd);

    return Object.assign(loan, {
      postMessage(message) {
        unanswered += 1;
        if (!hasEnded) worker.postMessage(message);
      },
      terminate: async () => {
        if (hasEnded) return;
        // A late answer would be taken for one to the next borrower's request.
        if (unanswered > 0) return worker.terminate();
        onEnd();
        this.#returned.push({ kind, worker });
      },
    }) as unknown as Worker;
  }

  /** Lets the workers that were given back be lent again. */
  recycle() {
    this.#idle.push(...this.#returned.splice(0));
    for (const { worker } of this.#idle.splice(0, Math.max(0, this.#idle.length - MAX_IDLE))) void worker.terminate();
  }
}

export const workers = new WorkerPool();
