import { InputError, messageOf } from "../../support/errors.ts";
import { startOf } from "../../support/files.ts";
import { withoutBulk } from "../index/abridging.ts";
import { DatabaseInPlace } from "../index/in-place.ts";
import { firstRecords, LineFile, type Fields } from "../index/line-file.ts";
import type { Snapshots } from "../index/snapshots.ts";
import { tablesIn } from "../openclaw/store.ts";
import { parseDocument, readDocument } from "./documents.ts";

const START_BYTES = 4096;
/** A damaged first line should not hide what the file is. */
const TELLING_LINES = 5;
const ZSTD = /^(?:\x28\xB5\x2F\xFD|[\x50-\x5F]\x2A\x4D\cX)/;
const GZIP = "\x1F\x8B";
/** More than a rollout's first line, which has the instructions. */
const FIRST_LINE_BYTES = 256 * 1024;
/** An export that was laid out with an entry on each line can have lines that look like a session's. */
const DOCUMENT_START = /^\{\s*"(?:header|leafId|entries|session)"/;

/** The path at which a file's content can be read. */
export async function unpack(path: string, snapshots: Snapshots): Promise<string> {
  const start = startOf(path, START_BYTES);
  if (ZSTD.test(start)) return snapshots.decompress(path, "zstd");
  return start.startsWith(GZIP) ? snapshots.decompress(path, "gzip") : path;
}

/** A file whose format is not known yet. Each way of looking at it is paid for once, and only if a format asks. */
export class Candidate {
  readonly path: string;
  readonly snapshots: Snapshots;
  /** Its first bytes, each as one character. */
  readonly start: string;
  /** The same without a byte order mark and blank space. */
  readonly text: string;
  #records?: ReturnType<typeof firstRecords>;
  #document?: Fields;
  #database?: { inPlace: DatabaseInPlace; tables: string[] };

  static async at(path: string, snapshots: Snapshots): Promise<Candidate> {
    const unpacked = await unpack(path, snapshots);
    return new Candidate(unpacked, startOf(unpacked, START_BYTES), snapshots);
  }

  private constructor(path: string, start: string, snapshots: Snapshots) {
    this.path = path;
    this.snapshots = snapshots;
    this.start = start;
    this.text = start.replace(/^(?:\xEF\xBB\xBF)?\s*/, "");
  }

  get isEmpty(): boolean {
    return this.text === "" && this.start.length < START_BYTES;
  }

  get endsLinesWithCarriageReturns(): boolean {
    return /^[^\n]*\}\r+\{/.test(startOf(this.path, FIRST_LINE_BYTES));
  }

  get isDatabase(): boolean {
    return this.start.startsWith("SQLite format 3\0");
  }

  /** Whether it is JSONL, and one of its first lines passes `test`. */
  hasLine(test: (record: Fields, position: number) => boolean): boolean {
    if (DOCUMENT_START.test(this.text)) return false;
    return this.#firstRecords().some(({ record, position }) => test(record, position));
  }

  /** Of its first line. */
  firstField(name: string): unknown {
    return this.#firstRecords()[0]?.record[name];
  }

  /** All of it, if it is one JSON object. Of several on lines of their own, the first. */
  async document(): Promise<Fields | undefined> {
    if (!this.text.startsWith("{")) return undefined;
    const [first, second] = this.#firstRecords();
    try {
      using lines = second && new LineFile(this.path);
      return (this.#document ??= (first && lines?.read(first)) ?? parseDocument(await readDocument(this.path)));
    } catch (error) {
      throw error instanceof SyntaxError ? new InputError(`it is neither JSON nor JSONL: ${messageOf(error)}`) : error;
    }
  }

  /** Undefined unless it is an SQLite database with these tables. */
  async databaseWith(...tables: string[]): Promise<DatabaseInPlace | undefined> {
    if (!this.isDatabase) return undefined;
    const inPlace = this.#database?.inPlace ?? new DatabaseInPlace(this.path, this.snapshots);
    this.#database ??= { inPlace, tables: await inPlace.read(tablesIn) };
    return new Set(tables).isSubsetOf(new Set(this.#database.tables)) ? inPlace : undefined;
  }

  #firstRecords(): ReturnType<typeof firstRecords> {
    return (this.#records ??= firstRecords(this.path, TELLING_LINES, withoutBulk));
  }
}
