import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Remote } from "../../support/rpc.ts";
import { makeScratchFolder } from "../../support/scratch.ts";
import { knownSecrets } from "../../support/secrets.ts";
import { siblingModule } from "../../support/spawn.ts";
import { inWorker, WorkerPool, type StartWorker } from "../../support/worker-pool.ts";
import { Lane } from "./lane.ts";

/** Each takes about 200 MB, with its tokenizer and a plugin's process. */
const MAX_LANES = 4;

export type StartLane = StartWorker<Lane>;

/** The workers that play sessions, and the scratch folder that they share. */
export class Lanes extends WorkerPool<Lane> {
  readonly scratch: string;
  readonly #home: string;

  constructor(
    home: string,
    signal: AbortSignal,
    start: StartLane = inWorker(siblingModule(import.meta.url, "evaluate-worker")),
  ) {
    super(start, signal, MAX_LANES);
    this.scratch = makeScratchFolder(join(home, "evaluating"));
    this.#home = home;
  }

  run<Job>(jobs: Job[], work: (lane: Remote<Lane>, job: Job) => Promise<void>): Promise<void> {
    return this.each(
      jobs,
      (lane) => lane.prepare({ home: this.#home, scratch: this.scratch, secrets: knownSecrets() }),
      work,
    );
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await super[Symbol.asyncDispose]();
    await rm(this.scratch, { recursive: true, force: true });
  }
}
