import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { formatCount, plural } from "../../support/basics.ts";
import { formatBytes, MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { nestsTooDeeply, TOO_DEEP } from "../../support/nesting.ts";
import { parseRecord } from "../../support/values.ts";
import { imageBytesIn, withoutImages } from "./inline-images.ts";

export const MAX_LINE_BYTES = 64 * MEGABYTE;
const MAX_LINES = 5_000_000;
const LISTED_WARNINGS = 100;
/** V8 gives a much longer string pages of its own, which cost more to get and to free than to fill. */
const BLOCK_BYTES = 96 * 1024;
const FIRST_BLOCK_BYTES = 4096;
const CACHED_BYTES = 16 * MEGABYTE;
/** A shorter line holds no image that adds much to a file. */
const MIN_IMAGE_LINE_BYTES = 1024;
const FINGERPRINT_BYTES = 256;
const BOM = "\xEF\xBB\xBF";

/** What is read into it is used before anything else is read. */
const blockBuffer = Buffer.allocUnsafe(BLOCK_BYTES);

export type Fields = Record<string, unknown>;

/** Where a line is in its file. */
export interface LineRange {
  start: number;
  length: number;
  /** Among the lines that are not blank, from 0. */
  position: number;
}

/** Takes in one record, or says why it cannot. Its strings hold undecoded bytes; `read` gives the real text. */
export type Visitor = (record: Fields, place: LineRange) => string | undefined;

/**
 * A JSONL file that is scanned once, a block at a time, and then read line by line on demand. The scan parses bytes
 * as Latin-1, which keeps JSON's structure, skips decoding, and makes each string's length its size in bytes.
 */
export class LineFile {
  readonly #fd: number;
  readonly #end: number;
  readonly #nameLine: (line: number) => string;
  readonly #records = new LRUCache<number, Fields>({ maxSize: CACHED_BYTES });
  readonly #skipped: string[] = [];
  /** By the start of the line. */
  readonly #imageBytes = new Map<number, number>();
  #skippedCount = 0;
  #offset = 0;
  /** The line at the offset does not end before this. */
  #soughtTo = 0;
  #line = 1;
  #position = 0;
  #isTorn = false;
  #fingerprint = "";
  #block = { start: 0, bytes: "" };

  /** `end` stops the scan early. `nameLine` serves a file that was made from rows or from a list. */
  constructor(path: string, options: { end?: number; nameLine?: (line: number) => string } = {}) {
    this.#fd = openSync(path, "r");
    this.#end = options.end ?? Infinity;
    this.#nameLine = options.nameLine ?? ((line) => `Line ${line}`);
  }

  get size(): number {
    return Math.min(this.#end, fstatSync(this.#fd).size);
  }

  get scanned(): number {
    return this.#offset;
  }

  /** Of the inline images in what has been scanned. */
  get imageBytes(): number {
    return this.#imageBytes.values().reduce((total, bytes) => total + bytes, 0);
  }

  imageBytesAt({ start }: LineRange): number {
    return this.#imageBytes.get(start) ?? 0;
  }

  get warnings(): string[] {
    const unlisted = this.#skippedCount - this.#skipped.length;
    return [
      ...this.#skipped,
      ...(unlisted > 0 ? [`${plural(unlisted, "more line")} could not be read either.`] : []),
      ...(this.#isTorn ? [`${this.#nameLine(this.#line)} was skipped: it is the last, and is cut short.`] : []),
    ];
  }

  /** Whether `path` is still this file, with nothing done to it but appending since the scan reached its end. */
  isStill(path: string): boolean {
    const now = statSync(path, { throwIfNoEntry: false });
    const hasGrown = now?.ino === fstatSync(this.#fd).ino && now.size > this.#offset;
    return hasGrown && this.#lastScannedBytes() === this.#fingerprint;
  }

  /** Goes on for one block or one long line. False when nothing is left, until the file grows. */
  scan(visit: Visitor, blockBytes = BLOCK_BYTES): boolean {
    const start = this.#offset;
    const block = this.#bytes(start, Math.min(blockBytes, this.#end - start));
    let from = start === 0 && block.startsWith(BOM) ? BOM.length : 0;
    this.#isTorn = false;
    for (let to = block.indexOf("\n", from); to >= 0; from = to + 1, to = block.indexOf("\n", from)) {
      this.#take(block.slice(from, to), start + from, to - from, visit);
      this.#line += 1;
    }
    this.#offset = start + from;
    const goesOn = block.includes("\n") || (from < block.length && this.#scanOneLine(visit));
    if (!goesOn) this.#fingerprint = this.#lastScannedBytes();
    return goesOn;
  }

  /** The record at a place that was visited. It is shared, and must not be changed. */
  read({ start, length }: LineRange): Fields {
    const known = this.#records.get(start);
    if (known) return known;
    const line = this.#lineAt(start, length);
    const record = line && parseRecord(line.toString());
    if (!record) throw new InputError("The file was rewritten while it was being read");
    // A compaction's line is read once for each item in it, so even the longest stays until another is read.
    this.#records.set(start, record, { size: Math.min(line.length, CACHED_BYTES) });
    return record;
  }

  /** A line's bytes, undecoded. Neighbouring lines cost one read between them, in either direction. */
  bytesAt({ start, length }: LineRange): string {
    const blockStart = start - (start % BLOCK_BYTES);
    const end = start + length - blockStart;
    if (end > BLOCK_BYTES) return this.#lineAt(start, length)?.toString("latin1") ?? "";
    if (this.#block.start !== blockStart || this.#block.bytes.length < end) {
      this.#block = { start: blockStart, bytes: this.#bytes(blockStart, BLOCK_BYTES) };
    }
    return this.#block.bytes.slice(start - blockStart, end);
  }

  [Symbol.dispose](): void {
    closeSync(this.#fd);
  }

  /** A line that is longer than a block, or that ends the file without a line feed. */
  #scanOneLine(visit: Visitor): boolean {
    const { size } = this;
    const start = this.#offset;
    let end = size;
    const from = Math.max(start, this.#soughtTo);
    for (let at = from; at < end; at += BLOCK_BYTES) {
      // A line can be gigabytes, and its reader must get the chance to give up.
      if (at - from > MAX_LINE_BYTES) {
        this.#soughtTo = at;
        return true;
      }
      const found = this.#fill(at, Math.min(BLOCK_BYTES, size - at)).indexOf("\n");
      if (found >= 0) end = at + found;
    }
    const bytes = this.#lineAt(start, end - start)?.toString("latin1");
    // Its writer may yet finish it, so an unfinished last line is left for the next scan.
    this.#isTorn = end === size && bytes !== undefined && !nestsTooDeeply(bytes) && !isWhole(bytes);
    if (this.#isTorn) return false;
    this.#take(bytes, start, end - start, visit);
    this.#offset = end;
    return true;
  }

  /** A line that is over the limit comes without its images, and is undefined if it is still over. */
  #lineAt(start: number, length: number): Buffer | undefined {
    if (length <= MAX_LINE_BYTES) return this.#fill(start, length);
    return withoutImages(
      (offset) => this.#fill(start + offset, Math.min(BLOCK_BYTES, length - offset)),
      MAX_LINE_BYTES,
    );
  }

  #take(bytes: string | undefined, start: number, length: number, visit: Visitor): void {
    if (this.#line > MAX_LINES) throw new InputError(`it has more than the limit of ${formatCount(MAX_LINES)} lines`);
    if (bytes !== undefined && isBlank(bytes)) return;
    const position = this.#position++;
    let fault: string | undefined;
    if (bytes === undefined) fault = `it is longer than the limit of ${formatBytes(MAX_LINE_BYTES)}`;
    else if (nestsTooDeeply(bytes)) fault = `it is ${TOO_DEEP}`;
    else {
      const record = parseRecord(bytes);
      const imageBytes = length < MIN_IMAGE_LINE_BYTES ? 0 : imageBytesIn(record);
      if (imageBytes > 0) this.#imageBytes.set(start, imageBytes);
      fault = record ? visit(record, { start, length, position }) : "it is not a JSON object";
    }
    if (fault && ++this.#skippedCount <= LISTED_WARNINGS) {
      this.#skipped.push(`${this.#nameLine(this.#line)} was skipped: ${fault}.`);
    }
  }

  #lastScannedBytes(): string {
    const length = Math.min(FINGERPRINT_BYTES, this.#offset);
    return this.#bytes(this.#offset - length, length);
  }

  #bytes(start: number, length: number): string {
    return this.#fill(start, Math.max(0, length)).toString("latin1");
  }

  #fill(start: number, length: number): Buffer {
    const buffer = length <= BLOCK_BYTES ? blockBuffer : Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(this.#fd, buffer, 0, length, start));
  }
}

const isBlank = (bytes: string): boolean => bytes[0] !== "{" && !/[^ \t\r]/.test(bytes);
const isWhole = (bytes: string): boolean => isBlank(bytes) || parseRecord(bytes) !== undefined;

/** The first few records of a file, decoded, without scanning the rest. */
export function firstRecords(path: string, count: number): { record: Fields; position: number }[] {
  using lines = new LineFile(path, { end: MAX_LINE_BYTES });
  const places: LineRange[] = [];
  const enough = (): boolean => places.length >= count || lines.warnings.length >= count;
  while (!enough() && lines.scan((_record, place) => void places.push(place), FIRST_BLOCK_BYTES));
  return places.slice(0, count).map((place) => ({ record: lines.read(place), position: place.position }));
}
