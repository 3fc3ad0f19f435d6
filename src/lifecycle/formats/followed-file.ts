import { Serial } from "../support/async.ts";
import { Snapshots, versionOf } from "./index/snapshots.ts";
import { partnersOf, type FileRequest } from "./index/status.ts";
import { openFile } from "./open-file.ts";
import type { OpenFile } from "./opened.ts";

interface Opened {
  file: OpenFile;
  snapshots: Snapshots;
}

const versionOfAll = (request: FileRequest): string => [request.path, ...partnersOf(request)].map(versionOf).join();

async function release(opened: Opened | undefined): Promise<void> {
  opened?.file[Symbol.dispose]();
  await opened?.snapshots[Symbol.asyncDispose]();
}

/** Keeps a file up to date with whoever is writing it: by reading on where it can, else by opening it again. */
export class FollowedFile implements AsyncDisposable {
  readonly #snapshotsDir: string;
  readonly #closing = new AbortController();
  readonly #stopped: AbortSignal;
  #request: FileRequest;
  #opened?: Opened;
  #version?: string;
  readonly #working = new Serial();

  constructor(request: FileRequest, snapshotsDir: string, cancelled?: AbortSignal) {
    this.#stopped = AbortSignal.any([this.#closing.signal, ...(cancelled ? [cancelled] : [])]);
    this.#request = request;
    this.#snapshotsDir = snapshotsDir;
  }

  get isOpen(): boolean {
    return this.#opened !== undefined;
  }

  get current(): OpenFile {
    if (!this.#opened) throw new Error(`${this.#request.path} is not open`);
    return this.#opened.file;
  }

  /** Does the next piece of reading. False when there was none to do. */
  advance(): Promise<boolean> {
    return this.#working.run(() => this.#advance());
  }

  async readAll(): Promise<OpenFile> {
    do await this.advance();
    while (this.current.status.progress !== undefined);
    return this.current;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort();
    await this.#working.idle();
    await release(this.#opened);
    this.#opened = undefined;
  }

  async #advance(): Promise<boolean> {
    this.#stopped.throwIfAborted();
    const file = this.#opened?.file;
    if (file?.hasNews) {
      if (!(await file.hasNews())) return false;
    } else if (file?.status.progress === undefined) {
      const version = versionOfAll(this.#request);
      const isSame = version === this.#version;
      if (isSame && !file?.isBehind) return false;
      this.#version = version;
      if (!file || !(isSame || file.canReadOn)) return this.#open().then(() => true);
    }
    await file.readOn();
    return true;
  }

  /** What was open stays on show until its replacement is. */
  async #open(): Promise<void> {
    const snapshots = new Snapshots(this.#snapshotsDir, this.#stopped);
    let unwanted: Opened | undefined;
    try {
      const file = await openFile(this.#request, snapshots);
      unwanted = { file, snapshots };
      while (this.#opened && file.status.progress !== undefined && !this.#stopped.aborted) await file.readOn();
      [this.#opened, unwanted] = [unwanted, this.#opened];
      // Another session of the store may become the newest, but this is the one that is being followed.
      this.#request = { ...this.#request, session: file.status.session };
    } catch (error) {
      await snapshots[Symbol.asyncDispose]();
      throw error;
    } finally {
      await release(unwanted);
    }
  }
}
