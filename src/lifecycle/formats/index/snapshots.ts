import { constants as fileModes, createWriteStream, existsSync, realpathSync, statSync } from "node:fs";
import { chmod, copyFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { stampOf } from "../../support/files.ts";
import { makeScratchFolder } from "../../support/scratch.ts";
import { unpacked, type Compression } from "./unpacking.ts";

/** Changes whenever a file, or a database's write-ahead log beside it, does. */
export function versionOf(path: string): string {
  const real = existsSync(path) ? realpathSync(path) : path;
  // Not the log's ctime: as root, even SQLite's readers set its owner.
  const log = statSync(`${real}-wal`, { throwIfNoEntry: false });
  return [stampOf(real), log?.ino, log?.size, log?.mtimeMs].join();
}

/** Private copies of what cannot be read in place. */
export class Snapshots implements AsyncDisposable {
  readonly #parent: string;
  readonly signal: AbortSignal;
  #dir?: string;
  #count = 0;

  constructor(parent: string, signal: AbortSignal) {
    this.#parent = parent;
    this.signal = signal;
  }

  newPath(): string {
    this.#dir ??= makeScratchFolder(this.#parent);
    return join(this.#dir, String((this.#count += 1)));
  }

  async write(chunks: Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>): Promise<string> {
    const path = this.newPath();
    await pipeline(chunks, createWriteStream(path), { signal: this.signal });
    return path;
  }

  /** A file that is cut short gives what it has. */
  decompress(path: string, compression: Compression): Promise<string> {
    return this.write(unpacked(path, compression));
  }

  /** A database with its write-ahead log, and an index for its readers to fill. */
  async copyDatabase(path: string): Promise<string> {
    const copy = this.newPath();
    for (const suffix of ["", "-wal"]) {
      await copyFile(path + suffix, copy + suffix, fileModes.COPYFILE_FICLONE);
      await chmod(copy + suffix, 0o600);
    }
    await writeFile(`${copy}-shm`, "");
    return copy;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#dir) await rm(this.#dir, { recursive: true, force: true });
  }
}
