import type { Worker } from "node:worker_threads";
import type { SpanEvent } from "../../domain/spans.ts";
import type { HistoryPoint } from "../../formats/index/status.ts";
import type { CopiedHistory } from "../../formats/opened.ts";
import type { ExportPreview, ExportRequest, PreviewRange, Remainder } from "../../recording/export-request.ts";
import { Recorder } from "../../recording/recorder.ts";
import { connectWorker, type WorkerHandle } from "../../support/rpc.ts";
import { knownSecrets } from "../../support/secrets.ts";
import type { QueryArgs, QueryName, QueryResult } from "../queries.ts";
import { OpenFiles } from "./open-files.ts";
import type { RecordingWorker } from "./worker.ts";

/** Events are stored together, since a transaction costs more than what is in it. A query does not wait for this. */
const BATCH_MS = 100;

/** The way to every recording, stored or imported. Writing, tokenizing and analysis all happen in one worker. */
export class AnalysisClient {
  readonly files: OpenFiles;
  readonly #snapshotsDir: string;
  readonly #worker: WorkerHandle<RecordingWorker>;
  readonly #unsent = new Map<string, SpanEvent[]>();
  #stopped = false;

  constructor(worker: Worker, snapshotsDir: string, onFileChange: (id: string) => void) {
    this.#worker = connectWorker(worker);
    this.#snapshotsDir = snapshotsDir;
    this.files = new OpenFiles(this.#worker.api, snapshotsDir, onFileChange);
  }

  async recorder(file: string, onChange: () => void): Promise<Recorder> {
    const emit = (event: SpanEvent): void => {
      if (this.#stopped) return;
      const waiting = this.#unsent.get(file);
      if (waiting) return void waiting.push(event);
      const batch = [event];
      this.#unsent.set(file, batch);
      const store = async (): Promise<void> => (this.#unsent.get(file) === batch ? this.flush(file) : undefined);
      // What could not be written waits in the worker, and the next reader is told.
      setTimeout(() => void store().then(onChange, onChange), BATCH_MS).unref();
    };
    return new Recorder(emit, await this.#worker.api.resume(file));
  }

  /** Sees everything that was recorded before the call. */
  async query<Name extends QueryName>(file: string, name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    await this.flush(file);
    return (await this.#worker.api.query(file, name, args)) as QueryResult<Name>;
  }

  async queryFile<Name extends QueryName>(id: string, name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    return (await this.#worker.api.queryFile(id, name, args)) as QueryResult<Name>;
  }

  /** What a file of any format holds up to a point, as the entries of a new transcript. */
  history(from: string | HistoryPoint): Promise<CopiedHistory> {
    return this.#worker.api.history(typeof from === "string" ? { path: from } : from, this.#snapshotsDir);
  }

  async previewExport(file: string, request: ExportRequest, range: PreviewRange): Promise<ExportPreview> {
    await this.flush(file);
    return this.#worker.api.previewExport(file, request, range);
  }

  async writeExport(file: string, request: ExportRequest, target: string): Promise<Remainder[]> {
    await this.flush(file);
    return this.#worker.api.writeExport(file, request, target);
  }

  vacuum(file: string): Promise<void> {
    return this.#worker.api.vacuum(file);
  }

  async close(file: string): Promise<void> {
    await this.flush(file).catch(() => undefined);
    await this.#worker.api.close(file);
  }

  async stop(): Promise<void> {
    if (this.#stopped) return;
    this.#stopped = true;
    await this.files.closeAll();
    // Ending a thread in the middle of an SQLite call can take the whole process down.
    this.#unsent.clear();
    await this.#worker.api.closeAll();
    await this.#worker.stop();
  }

  /** Throws unless everything that was recorded before the call is stored. */
  flush(file: string): Promise<void> {
    const events = this.#unsent.get(file) ?? [];
    this.#unsent.delete(file);
    return this.#worker.api.append(file, events, knownSecrets());
  }
}
