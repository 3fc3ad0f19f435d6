import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { formatBytes, MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { nestsTooDeeply, TOO_DEEP } from "../../support/nesting.ts";
import { parseRecord } from "../../support/values.ts";
import { imageBytesIn, withoutImages } from "./inline-images.ts";
import { LineLimit } from "./line-limit.ts";
import { LineWarnings } from "./line-warnings.ts";

export const MAX_LINE_BYTES = 64 * MEGABYTE;
/** V8 gives a much longer string pages of its own, which cost more to get and to free than to fill. */
const BLOCK_BYTES = 96 * 1024;
const FIRST_BLOCK_BYTES = 4096;
const CACHED_BYTES = 16 * MEGABYTE;
/** A shorter line holds no image that adds much to a file. */
const MIN_IMAGE_LINE_BYTES = 1024;
const FINGERPRINT_BYTES = 256;
const BOM = "\xEF\xBB\xBF";
const LINE_FEED = 0x0a;
const NOT_UTF_8 = "is not UTF-8, so some of its characters show as \uFFFD: save the file as UTF-8";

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

interface LineFileOptions {
  /** Stops the scan early. */
  end?: number;
  /** For a file that was made from rows or from a list. */
  nameLine?: (line: number) => string;
  /** Has `read` and `bytesAt` give each line as it is, unless it is over the limit. */
  keepsImages?: boolean;
  /** Shortens a line, or the start of one, for a visitor that needs no more. `read` still gives all of it. */
  abridge?: (line: string) => string;
}

/**
 * A JSONL file that is scanned once, a block at a time, and then read line by line on demand. The scan parses bytes
 * as Latin-1, which keeps JSON's structure, skips decoding, and makes each string's length its size in bytes.
 * A line that is longer than a block has a note in place of each image's data, except through `readWithImages`.
 */
export class LineFile {
  readonly #fd: number;
  readonly #end: number;
  readonly #maxWholeBytes: number;
  readonly #abridge: LineFileOptions["abridge"];
  readonly #limit = new LineLimit(() => this.size);
  readonly #warnings: LineWarnings;
  readonly #records = new LRUCache<number, Fields>({ maxSize: CACHED_BYTES });
  /** By the start of the line. */
  readonly #imageBytes = new Map<number, number>();
  #offset = 0;
  /** The line at the offset does not end before this. */
  #soughtTo = 0;
  #line = 1;
  #position = 0;
  #isTorn = false;
  #fingerprint = "";
  /** The long line that is being visited, whose visitor may read it. */
  #visited?: { start: number; line?: Buffer };
  #block = { start: 0, bytes: "" };

  constructor(path: string, options: LineFileOptions = {}) {
    this.#fd = openSync(path, "r");
    this.#end = options.end ?? Infinity;
    this.#maxWholeBytes = options.keepsImages ? MAX_LINE_BYTES : BLOCK_BYTES;
    this.#abridge = options.abridge;
    this.#warnings = new LineWarnings(options.nameLine);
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
    return this.#warnings.list(this.#isTorn ? this.#line : undefined);
  }

  /** Warns of the line that is being visited. The remark goes on from the line's name. */
  remark(remark: string): void {
    this.#warnings.remark(this.#line, remark);
  }

  /** Whether `path` is still this file, with nothing done to it but appending since the scan reached its end. */
  isStill(path: string): boolean {
    const now = statSync(path, { throwIfNoEntry: false });
    const hasGrown = now?.ino === fstatSync(this.#fd).ino && now.size > this.#offset;
    return hasGrown && this.#lastScannedBytes() === this.#fingerprint;
  }

  /** Goes on for one block or one long line. False when nothing is left, until the file grows. */
  scan(visit: Visitor, blockBytes = BLOCK_BYTES): boolean {
    if (this.#limit.count((offset) => this.#bytes(offset, Math.min(BLOCK_BYTES, this.#end - offset)))) return true;
    if (this.#offset === 0 && this.#bytes(0, BOM.length) === BOM) this.#offset = BOM.length;
    const start = this.#offset;
    const filled = this.#fill(start, Math.min(blockBytes, this.#end - start));
    const lines = filled.subarray(0, filled.lastIndexOf(LINE_FEED) + 1);
    const [block, isSound] = [lines.toString("latin1"), isUtf8(lines)];
    this.#isTorn = false;
    for (let from = 0, to = block.indexOf("\n"); to >= 0; from = to + 1, to = block.indexOf("\n", from)) {
      const bytes = block.slice(from, to);
      this.#take(bytes, isSound || isUtf8(Buffer.from(bytes, "latin1")), start + from, to - from, visit);
      this.#line += 1;
    }
    this.#offset = start + block.length;
    const goesOn = block !== "" || (filled.length > 0 && this.#scanOneLine(visit));
    if (!goesOn) this.#fingerprint = this.#lastScannedBytes();
    return goesOn;
  }

  /** The record at a place that was visited. It is shared, and must not be changed. */
  read({ start, length }: LineRange): Fields {
    const known = this.#records.get(start);
    if (known) return known;
    const line = this.#lineAt(start, length);
    const record = recordIn(line);
    // A compaction's line is read once for each item in it, so even the longest stays until another is read.
    this.#records.set(start, record, { size: Math.min(line?.length ?? 1, CACHED_BYTES) });
    return record;
  }

  /** The same with its images, unless they put it over the limit. */
  readWithImages(place: LineRange): Fields {
    const { start, length } = place;
    return length > BLOCK_BYTES && length <= MAX_LINE_BYTES ? recordIn(this.#fill(start, length)) : this.read(place);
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

  /** A line that is longer than a block, or that ends the file without a line feed. One pass also finds its end. */
  #scanOneLine(visit: Visitor): boolean {
    const { size } = this;
    const start = this.#offset;
    let end = size;
    const blockAt = (offset: number, bytes = BLOCK_BYTES): Buffer => {
      const block = this.#fill(start + offset, Math.min(bytes, end - start - offset));
      const found = block.indexOf(LINE_FEED);
      if (found >= 0) end = start + offset + found;
      return found < 0 ? block : block.subarray(0, found);
    };
    const short = this.#abridgedStart(start);
    const line = short !== undefined || this.#soughtTo > start ? undefined : withoutImages(blockAt, MAX_LINE_BYTES);
    const from = line ? end : Math.max(start, this.#soughtTo);
    for (let at = from; at < end; at += BLOCK_BYTES) {
      // A line can be gigabytes, and its reader must get the chance to give up.
      if (at - from > MAX_LINE_BYTES) {
        this.#soughtTo = at;
        return true;
      }
      blockAt(at - start);
    }
    const bytes = short ?? line?.toString("latin1");
    // Its writer may yet finish it, so an unfinished last line is left for the next scan.
    this.#isTorn = end === size && bytes !== undefined && !nestsTooDeeply(bytes) && !isWhole(bytes);
    if (this.#isTorn) return false;
    if (short === undefined) this.#visited = { start, line };
    this.#take(bytes, !line || isUtf8(line), start, end - start, visit);
    this.#visited = undefined;
    this.#offset = end;
    return true;
  }

  /** Of a long line, where its first bytes are enough for `abridge`. */
  #abridgedStart(start: number): string | undefined {
    const [first = ""] = this.#abridge ? this.#bytes(start, FIRST_BLOCK_BYTES).split("\n") : [];
    const short = this.#abridge?.(first);
    return short === first ? undefined : short;
  }

  /** Undefined if it is over the limit even without its images. */
  #lineAt(start: number, length: number): Buffer | undefined {
    if (length <= this.#maxWholeBytes) return this.#fill(start, length);
    if (this.#visited?.start === start) return this.#visited.line;
    return withoutImages(
      (offset, bytes = BLOCK_BYTES) => this.#fill(start + offset, Math.min(bytes, length - offset)),
      MAX_LINE_BYTES,
    );
  }

  #take(line: string | undefined, isSound: boolean, start: number, length: number, visit: Visitor): void {
    const bytes = line && (this.#abridge?.(line) ?? line);
    this.#limit.note(this.#line, start);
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
    if (fault) this.#warnings.skip(this.#line, fault);
    else if (!isSound) this.remark(NOT_UTF_8);
  }

  #lastScannedBytes(): string {
    const length = Math.min(FINGERPRINT_BYTES, this.#offset);
    return this.#bytes(this.#offset - length, length);
  }

  #bytes(start: number, length: number): string {
    return this.#fill(start, length).toString("latin1");
  }

  #fill(start: number, length: number): Buffer {
    const buffer = length <= BLOCK_BYTES ? blockBuffer : Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(this.#fd, buffer, 0, Math.max(0, length), start));
  }
}

function recordIn(line: Buffer | undefined): Fields {
  const record = line && parseRecord(line.toString());
  if (!record) throw new InputError("The file was rewritten while it was being read");
  return record;
}

const isBlank = (bytes: string): boolean => bytes[0] !== "{" && !/[^ \t\r]/.test(bytes);
const isWhole = (bytes: string): boolean => isBlank(bytes) || parseRecord(bytes) !== undefined;

/** The first few records of a file, without scanning the rest. As in a scan, their strings hold undecoded bytes. */
export function firstRecords(
  path: string,
  count: number,
  abridge?: LineFileOptions["abridge"],
): ({ record: Fields } & LineRange)[] {
  using lines = new LineFile(path, { end: MAX_LINE_BYTES, abridge });
  const found: ReturnType<typeof firstRecords> = [];
  const enough = (): boolean => found.length >= count || lines.warnings.length >= count;
  while (!enough() && lines.scan((record, place) => void found.push({ record, ...place }), FIRST_BLOCK_BYTES));
  return found.slice(0, count);
}
