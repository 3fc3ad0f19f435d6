import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { constants, createGunzip, createZstdDecompress } from "node:zlib";
import { formatBytes, MEGABYTE } from "../../support/bytes.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { MAX_LINE_BYTES } from "./line-file.ts";
import { requireFewLines } from "./line-limit.ts";

export const MAX_FILE_BYTES = 64 * 1024 * MEGABYTE;
/** A line may pass its limit by its images, and a whole export is one line. Neither packs nearly as well as this. */
const MAX_LONG_LINE_RATIO = 100;
/** Past the first gigabyte. A history that every prompt repeats packs about a hundred times. */
const MAX_RATIO = 1000;
const LINE_FEED = 0x0a;

const chunkSize = MEGABYTE / 4;
const DECODERS = {
  zstd: () => createZstdDecompress({ finishFlush: constants.ZSTD_e_flush, chunkSize }),
  gzip: () => createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize }),
};
export type Compression = keyof typeof DECODERS;

/** Holds a file to the limits while it is unpacked, so that a small one cannot fill the disk first. */
class Growth {
  written = 0;
  #lines = 0;
  /** Where the current line began, unpacked and packed. */
  #line = { written: 0, read: 0 };

  note(chunk: Buffer, read: number): void {
    for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) {
      requireFewLines((this.#lines += 1));
      this.#line = { written: this.written + at, read };
    }
    this.written += chunk.length;
    const line = this.written - this.#line.written;
    if (line > Math.max(MAX_LINE_BYTES, (read - this.#line.read) * MAX_LONG_LINE_RATIO))
      throw new InputError(`line ${this.#lines + 1} is longer than the limit of ${formatBytes(MAX_LINE_BYTES)}`);
    if (this.written > MAX_FILE_BYTES)
      throw new InputError(`it unpacks to more than the limit of ${formatBytes(MAX_FILE_BYTES)}`);
    if (this.written > Math.max(1024 * MEGABYTE, read * MAX_RATIO))
      throw new InputError(`it unpacks to more than the limit of ${MAX_RATIO} times its size`);
  }
}

/** Electron's zlib stops at the end of a frame, and a file that was appended to has many. */
export async function* unpacked(path: string, compression: Compression): AsyncGenerator<Buffer> {
  const { size } = await stat(path);
  const growth = new Growth();
  for (let start = 0; start < size;) {
    const input = createReadStream(path, { start });
    const decoder = DECODERS[compression]();
    input.on("error", (error) => decoder.destroy(error)).pipe(decoder);
    try {
      for await (const chunk of decoder as AsyncIterable<Buffer>) {
        growth.note(chunk, start + decoder.bytesWritten);
        yield chunk;
      }
    } catch (error) {
      throw error instanceof InputError
        ? error
        : new InputError(`its ${compression} compression is damaged: ${messageOf(error)}`);
    } finally {
      input.destroy();
    }
    // gzip goes on to its next member by itself, and what it leaves is padding.
    start += (compression === "zstd" && decoder.bytesWritten) || size;
  }
  if (growth.written === 0) throw new InputError(`its ${compression} compression is damaged, or holds nothing`);
}
