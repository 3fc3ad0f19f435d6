import { setTimeout as sleep } from "node:timers/promises";
import { asPins } from "../../domain/views/presence.ts";
import type { FileRequest, FileStatus } from "../../formats/index/status.ts";
import type { ExportPreview, ExportRequest, PreviewRange, Remainder } from "../../recording/export-request.ts";
import { messageOf } from "../../support/errors.ts";
import { WorkerEndedError } from "../../support/rpc.ts";
import type { QueryName } from "../queries.ts";
import type { FileMatch } from "./file-search.ts";
import type { ReplacedWorker } from "./replaced-worker.ts";

const ID_PREFIX = "file-";
const POLL_MS = 400;
/** Following a file that is slow to read again takes no more than this share of the time. */
const BUSY_SHARE = 0.1;

export const isFileId = (id: string): boolean => id.startsWith(ID_PREFIX);

/** Comes with each call about a file, so that a worker that took another's place can open it again. */
export interface FilePlace {
  id: string;
  request: FileRequest;
  snapshotsDir: string;
}

export interface ShownFile extends FileStatus {
  id: string;
  pins: string[];
  /** Why it could not be read any further. */
  problem?: string;
}

/** The files that are open. The reading happens in the worker; this side paces it and says when there is news. */
export class OpenFiles {
  readonly #worker: ReplacedWorker;
  readonly #snapshotsDir: string;
  readonly #onChange: (id: string) => void;
  readonly #files = new Map<string, { request: FileRequest; shown?: ShownFile; closing: AbortController }>();
  #count = 0;

  constructor(worker: ReplacedWorker, snapshotsDir: string, onChange: (id: string) => void) {
    this.#worker = worker;
    this.#snapshotsDir = snapshotsDir;
    this.#onChange = onChange;
  }

  get(id: string): ShownFile | undefined {
    return this.#files.get(id)?.shown;
  }

  /** Resolves when the file's start can be shown. The rest is read, and then followed, until it is closed. */
  async open(request: FileRequest, signal?: AbortSignal): Promise<ShownFile> {
    const id = `${ID_PREFIX}${(this.#count += 1)}`;
    const closing = new AbortController();
    this.#files.set(id, { request, closing });
    signal?.addEventListener("abort", () => void this.close(id), { signal: closing.signal });
    try {
      const shown = await this.#advance(id);
      void this.#follow(id);
      return shown;
    } catch (error) {
      await this.close(id);
      throw error;
    }
  }

  async query(id: string, name: QueryName, args: unknown): Promise<unknown> {
    return this.#worker.api.queryFile(this.#placeOf(id), name, args);
  }

  previewExport(id: string, masks: string[], range: PreviewRange): Promise<ExportPreview> {
    return this.#worker.api.previewFileExport(this.#placeOf(id), this.#exportRequest(id, masks), range);
  }

  writeExport(id: string, masks: string[], target: string): Promise<Remainder[]> {
    return this.#worker.api.writeFileExport(this.#placeOf(id), this.#exportRequest(id, masks), target);
  }

  setPins(id: string, pins: string[]): void {
    this.#update(id, { pins: asPins(pins) });
  }

  async close(id: string): Promise<void> {
    this.#files.get(id)?.closing.abort();
    if (!this.#files.delete(id)) return;
    this.#worker.forget();
    await this.#worker.api.closeFile(id);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#files.keys()].map((id) => this.close(id)));
  }

  search(request: FileRequest, args: { text: string; limit: number }): Promise<FileMatch[]> {
    return this.#worker.api.searchFile(request, this.#snapshotsDir, args);
  }

  #exportRequest(id: string, masks: string[]): ExportRequest {
    const { title = "", pins = [] } = this.get(id) ?? {};
    return { title, pins, masks };
  }

  #placeOf(id: string): FilePlace {
    const file = this.#files.get(id);
    if (!file) throw new Error("The file was closed");
    const request = { ...file.request, session: file.shown?.session ?? file.request.session };
    return { id, request, snapshotsDir: this.#snapshotsDir };
  }

  async #advance(id: string): Promise<ShownFile> {
    const status = await this.#worker.api.advanceFile(this.#placeOf(id));
    const file = this.#files.get(id);
    if (file && status) {
      file.shown = { ...status, id, pins: file.shown?.pins ?? status.pins ?? [] };
      this.#onChange(id);
    }
    if (!file?.shown) throw new Error("The file was closed");
    return file.shown;
  }

  async #follow(id: string): Promise<void> {
    const signal = this.#files.get(id)?.closing.signal;
    while (signal && !signal.aborted) {
      const start = performance.now();
      const shown = await this.#advance(id).catch((error: unknown) => {
        // Two workers have crashed on it, and a third would too.
        if (error instanceof WorkerEndedError) this.#files.get(id)?.closing.abort();
        return this.#update(id, { problem: messageOf(error), progress: undefined });
      });
      const pause = Math.max(POLL_MS, (performance.now() - start) / BUSY_SHARE);
      if (shown?.progress === undefined) await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  #update(id: string, change: Partial<ShownFile>): undefined {
    const file = this.#files.get(id);
    if (file?.shown) file.shown = { ...file.shown, ...change };
    this.#onChange(id);
  }
}
