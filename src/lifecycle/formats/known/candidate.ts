import { fileTypeFromBuffer } from "file-type";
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
/** A zstd file may begin with a frame that is to be skipped, which `file-type` does not know. */
const SKIPPABLE_FRAME = /^[P-_]\*M\cX/;
/** More than a rollout's first line, which has the instructions. */
const FIRST_LINE_BYTES = 256 * 1024;
/** An export that was laid out with an entry on each line can have lines that look like a session's. */
const DOCUMENT_START = /^\{\s*"(?:header|leafId|entries|session)"/;

interface Opening {
  start: Buffer;
  /** What those first bytes say that the file is, as in `gz` or `sqlite`. */
  extension?: string;
}

async function openingOf(path: string): Promise<Opening> {
  const start = startOf(path, START_BYTES);
  const isSkippable = SKIPPABLE_FRAME.test(start.toString("latin1", 0, 4));
  return { start, extension: isSkippable ? "zst" : (await fileTypeFromBuffer(start))?.ext };
}

/** The path at which a file's content can be read. */
export async function unpack(path: string, snapshots: Snapshots, opening?: Opening): Promise<string> {
  const { extension } = opening ?? (await openingOf(path));
  if (extension === "zst") return snapshots.decompress(path, "zstd");
  return extension === "gz" ? snapshots.decompress(path, "gzip") : path;
}

/** A file whose format is not known yet. Each way of looking at it is paid for once, and only if a format asks. */
export class Candidate {
  readonly path: string;
  readonly snapshots: Snapshots;
  /** Of a binary format, whatever the file is called. */
  readonly extension: string | undefined;
  /** How it begins, after any blank space. */
  readonly text: string;
  readonly isEmpty: boolean;
  #records?: ReturnType<typeof firstRecords>;
  #document?: Fields;
  #database?: { inPlace: DatabaseInPlace; tables: string[] };

  static async at(path: string, snapshots: Snapshots): Promise<Candidate> {
    const opening = await openingOf(path);
    const unpacked = await unpack(path, snapshots, opening);
    return new Candidate(unpacked, unpacked === path ? opening : await openingOf(unpacked), snapshots);
  }

  private constructor(path: string, { start, extension }: Opening, snapshots: Snapshots) {
    this.path = path;
    this.snapshots = snapshots;
    this.extension = extension;
    this.text = new TextDecoder().decode(start).trimStart();
    this.isEmpty = this.text === "" && start.length < START_BYTES;
  }

  get endsLinesWithCarriageReturns(): boolean {
    return /^[^\n]*\}\r+\{/.test(startOf(this.path, FIRST_LINE_BYTES).toString("latin1"));
  }

  get isDatabase(): boolean {
    return this.extension === "sqlite";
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
