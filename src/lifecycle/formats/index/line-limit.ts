import { formatCount } from "../../support/basics.ts";
import { MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";

export const MAX_LINES = 5_000_000;
const LINES_PER_ESTIMATE = 20_000;
/** The reader gets the chance to give up after this much. */
const BYTES_PER_SPELL = 64 * MEGABYTE;

export function requireFewLines(lines: number): void {
  if (lines > MAX_LINES) throw new InputError(`it has more than the limit of ${formatCount(MAX_LINES)} lines`);
}

/** Counting lines is many times quicker than indexing them, so a file that seems to have too many is counted first. */
export class LineLimit {
  readonly #sizeOfFile: () => number;
  #estimatedAt = { line: 1, offset: 0 };
  #counted = { lineFeeds: 0, to: 0, until: 0 };

  constructor(sizeOfFile: () => number) {
    this.#sizeOfFile = sizeOfFile;
  }

  /** For each line that is read. */
  note(line: number, offset: number): void {
    requireFewLines(line);
    const last = this.#estimatedAt;
    if (line - last.line < LINES_PER_ESTIMATE) return;
    this.#estimatedAt = { line, offset };
    const size = this.#sizeOfFile();
    const expected = line + ((line - last.line) * (size - offset)) / (offset - last.offset);
    if (expected <= MAX_LINES / 2) return;
    if (this.#counted.to < offset) this.#counted = { lineFeeds: line - 1, to: offset, until: size };
    else this.#counted.until = size;
  }

  /** Counts for a while, and throws past the limit. False when there was nothing to count. */
  count(bytesAt: (offset: number) => string): boolean {
    const counted = this.#counted;
    const end = Math.min(counted.until, counted.to + BYTES_PER_SPELL);
    if (counted.to >= end) return false;
    while (counted.to < end) {
      const block = bytesAt(counted.to);
      for (let at = block.indexOf("\n"); at >= 0; at = block.indexOf("\n", at + 1)) counted.lineFeeds += 1;
      counted.to = block === "" ? counted.until : counted.to + block.length;
      const endsMidLine = counted.to >= counted.until && block !== "" && !block.endsWith("\n");
      requireFewLines(counted.lineFeeds + Number(endsMidLine));
    }
    return true;
  }
}
