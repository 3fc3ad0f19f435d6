import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Worker } from "node:worker_threads";
import { AnalysisClient } from "../lifecycle/analysis/worker/client.ts";
import { startAnalysisWorker } from "../lifecycle/analysis/worker/start-worker.ts";
import { CodexPool } from "../lifecycle/runtime/harness/codex/pool.ts";
import type { SharedServices } from "../lifecycle/runtime/session/services.ts";
import { hostInProcess, modelInProcess } from "./in-process.ts";

/** The rules' thread takes longer to start than a test to run, so all sessions share one. */
let analysis: { worker: Worker; recordings: AnalysisClient } | undefined;
let open = 0;
let ownStateDir: string | undefined;

/** What a session needs around it. Once the last is disposed of, the process is as it was, and free to end. */
export function lendServices(home: string, plugin: unknown): SharedServices & Disposable {
  const worker = analysis?.worker ?? startAnalysisWorker();
  analysis ??= { worker, recordings: new AnalysisClient(worker, tmpdir(), () => undefined) };
  if (open++ === 0) ownStateDir = process.env.OPENCLAW_STATE_DIR;
  worker.ref();
  return {
    home,
    cacheDir: join(home, "cache"),
    // The built-in runtime runs every turn, so no Codex is ever started.
    codexHome: join(home, "codex"),
    codexPool: new CodexPool({}),
    offlineModel: modelInProcess(),
    recordings: analysis.recordings,
    frontEnd: { hostPlugin: (options) => hostInProcess(plugin, options) },
    [Symbol.dispose]() {
      if (--open > 0) return;
      worker.unref();
      if (ownStateDir === undefined) delete process.env.OPENCLAW_STATE_DIR;
      else process.env.OPENCLAW_STATE_DIR = ownStateDir;
    },
  };
}
