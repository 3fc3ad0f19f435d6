import { siblingModule, startWorker, type WorkerHandle } from "../support/rpc.ts";
import type { RecordingWorker } from "./worker.ts";

export type StartedWorker = WorkerHandle<RecordingWorker>;

/** This loads little, so that a front end can call it first and load the rest while the worker starts. */
export const startRecordingWorker = (): StartedWorker => startWorker(siblingModule(import.meta.url, "worker"));
