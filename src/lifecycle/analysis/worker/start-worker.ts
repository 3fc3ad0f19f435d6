import type { Worker } from "node:worker_threads";
import { siblingModule, startWorker } from "../../support/spawn.ts";

/** This loads little, so that a front end can call it first and load the rest while the worker starts. */
export const startAnalysisWorker = (): Worker => startWorker(siblingModule(import.meta.url, "worker"));
