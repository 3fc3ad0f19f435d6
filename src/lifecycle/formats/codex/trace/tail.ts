import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** Reads what has been appended to a file since the last call. */
export class Tail {
  readonly #file: string;
  #offset = 0;

  constructor(file: string) {
    this.#file = file;
  }

  /** Synchronous, since a turn waits for it and there are only a few kilobytes, just written. */
  read(wholeLinesOnly = false): Buffer {
    const file = openSync(this.#file, "r");
    const bytes = Buffer.allocUnsafe(Math.max(0, fstatSync(file).size - this.#offset));
    readSync(file, bytes, { position: this.#offset });
    closeSync(file);
    const taken = wholeLinesOnly ? bytes.subarray(0, bytes.lastIndexOf("\n") + 1) : bytes;
    this.#offset += taken.length;
    return taken;
  }
}
