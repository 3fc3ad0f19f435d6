import type { Worker } from "node:worker_threads";
import type { SpanEvent } from "../../domain/spans.ts";
import type { HistoryPoint } from "../../formats/index/status.ts";
import type { CopiedHistory } from "../../formats/opened.ts";
import type { Resumed } from "../../recording/damage.ts";
import type { ExportPreview, ExportRequest, PreviewRange, Remainder } from "../../recording/export-request.ts";
import { Recorder } from "../../recording/recorder.ts";
import { knownSecrets } from "../../support/secrets.ts";
import type { QueryArgs, QueryName, QueryResult } from "../queries.ts";
import { EventQueue } from "./event-queue.ts";
import { OpenFiles } from "./open-files.ts";
import { ReplacedWorker } from "./replaced-worker.ts";

/** The way to every recording, stored or imported. Writing, tokenizing and analysis all happen in one worker. */
export class AnalysisClient {
  readonly files: OpenFiles;
  readonly #snapshotsDir: string;
  readonly #worker: ReplacedWorker;
  readonly #queues = new Map<string, EventQueue>();
  #stopped = false;

  constructor(worker: Worker, snapshotsDir: string, onFileChange: (id: string) => void) {
    this.#worker = new ReplacedWorker(worker);
    this.#snapshotsDir = snapshotsDir;
    this.files = new OpenFiles(this.#worker, snapshotsDir, onFileChange);
  }

  /** A recording that is damaged is set aside, and a new one begun. */
  async recorder(file: string, onChange: () => void): Promise<{ recorder: Recorder; resumed: Resumed }> {
    const emit = (event: SpanEvent): void => (this.#stopped ? undefined : this.#queueOf(file).add(event, onChange));
    const resumed = await this.#worker.api.resume(file);
    return { recorder: new Recorder(emit, resumed), resumed };
  }

  /** Sees everything that was recorded before the call. */
  async query<Name extends QueryName>(file: string, name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    await this.flush(file);
    return (await this.#worker.api.query(file, name, args)) as QueryResult<Name>;
  }

  async queryFile<Name extends QueryName>(id: string, name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    return (await this.files.query(id, name, args)) as QueryResult<Name>;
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
    this.#queues.get(file)?.clear();
    this.#queues.delete(file);
    this.#worker.forget();
    await this.#worker.api.close(file);
  }

  async stop(): Promise<void> {
    if (this.#stopped) return;
    this.#stopped = true;
    await this.files.closeAll();
    // Ending a thread in the middle of an SQLite call can take the whole process down.
    for (const queue of this.#queues.values()) queue.clear();
    await this.#worker.api.closeAll();
    await this.#worker.stop();
  }

  /** Throws unless everything that was recorded before the call is stored. */
  flush(file: string): Promise<void> {
    return this.#queueOf(file).flush();
  }

  #queueOf(file: string): EventQueue {
    const queue =
      this.#queues.get(file) ?? new EventQueue((events) => this.#worker.api.append(file, events, knownSecrets()));
    this.#queues.set(file, queue);
    return queue;
  }
}
