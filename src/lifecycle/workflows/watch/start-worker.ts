import type { Worker } from "node:worker_threads";
import { siblingModule, startWorker } from "../../support/spawn.ts";

export const startWatchWorker = (): Worker => startWorker(siblingModule(import.meta.url, "watch-worker"));
