import { constants as fileModes, createReadStream, createWriteStream } from "node:fs";
import { chmod, copyFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, createZstdDecompress } from "node:zlib";
import { formatBytes, MEGABYTE } from "../../support/bytes.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { makeScratchFolder } from "../../support/scratch.ts";

export const MAX_FILE_BYTES = 64 * 1024 * MEGABYTE;
const COPY_ATTEMPTS = 5;
const chunkSize = MEGABYTE / 4;
const DECODERS = {
  zstd: () => createZstdDecompress({ finishFlush: constants.ZSTD_e_flush, chunkSize }),
  gzip: () => createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize }),
};
export type Compression = keyof typeof DECODERS;

/** Changes whenever a file, or a database's write-ahead log beside it, does. */
export async function versionOf(path: string): Promise<string> {
  const files = await Promise.all([path, `${path}-wal`].map((each) => stat(each).catch(() => undefined)));
  return files.map((file) => file && `${file.ino} ${file.size} ${file.mtimeMs}`).join();
}

/** Private copies of what cannot be read in place. Even a read-only SQLite connection writes side files. */
export class Snapshots implements AsyncDisposable {
  readonly #parent: string;
  readonly #signal: AbortSignal;
  #dir?: string;
  #count = 0;

  constructor(parent: string, signal: AbortSignal) {
    this.#parent = parent;
    this.#signal = signal;
  }

  newPath(): string {
    this.#dir ??= makeScratchFolder(this.#parent);
    return join(this.#dir, String((this.#count += 1)));
  }

  async write(chunks: Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>): Promise<string> {
    const path = this.newPath();
    await pipeline(chunks, createWriteStream(path), { signal: this.#signal });
    return path;
  }

  /** A file that is cut short gives what it has. */
  decompress(path: string, compression: Compression): Promise<string> {
    return this.write(unpacked(path, compression));
  }

  /** The database and its log must be from the same moment, so a copy that a write overtook is made again. */
  async copyDatabase(path: string): Promise<string> {
    const copy = this.newPath();
    for (let attempt = 0; attempt < COPY_ATTEMPTS; attempt += 1) {
      this.#signal.throwIfAborted();
      const version = await versionOf(path);
      for (const suffix of ["", "-wal"]) {
        await rm(copy + suffix, { force: true });
        await copyFile(path + suffix, copy + suffix, fileModes.COPYFILE_FICLONE).then(
          () => chmod(copy + suffix, 0o600),
          (error: NodeJS.ErrnoException) => (suffix && error.code === "ENOENT" ? undefined : Promise.reject(error)),
        );
      }
      if (version === (await versionOf(path))) return copy;
    }
    throw new InputError("it kept changing while it was copied; try again when its writer is idle");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#dir) await rm(this.#dir, { recursive: true, force: true });
  }
}

/** Electron's zlib stops at the end of a frame, and a file that was appended to has many. */
async function* unpacked(path: string, compression: Compression): AsyncGenerator<Buffer> {
  const { size } = await stat(path);
  let written = 0;
  for (let start = 0; start < size;) {
    const input = createReadStream(path, { start });
    const decoder = DECODERS[compression]();
    input.on("error", (error) => decoder.destroy(error)).pipe(decoder);
    try {
      for await (const chunk of decoder as AsyncIterable<Buffer>) {
        if ((written += chunk.length) > MAX_FILE_BYTES) break;
        yield chunk;
      }
    } catch (error) {
      throw new InputError(`its ${compression} compression is damaged: ${messageOf(error)}`);
    } finally {
      input.destroy();
    }
    if (written > MAX_FILE_BYTES)
      throw new InputError(`it unpacks to more than the limit of ${formatBytes(MAX_FILE_BYTES)}`);
    // gzip goes on to its next member by itself, and what it leaves is padding.
    start += (compression === "zstd" && decoder.bytesWritten) || size;
  }
  if (written === 0) throw new InputError(`its ${compression} compression is damaged, or holds nothing`);
}
