import { crc32 } from "node:zlib";
import { LRUCache } from "lru-cache";
import { isSecretName, MASK } from "../support/credentials.ts";
import { knownSecrets, mask } from "../support/secrets.ts";
import { digestText, isRecord, renameKeys } from "../support/values.ts";

/**
 * A value with its large parts replaced by hashes. Real arrays are wrapped in `list`, which leaves every other
 * array free to be an instruction.
 */
type Packed =
  | string
  | number
  | boolean
  | null
  | { [key: string]: Packed }
  | ["ref", string]
  | ["list", ...Packed[]]
  | ["concat", ...Packed[]]
  | ["text", Packed];

/** A packed value as JSON, which is how it is compared, hashed and stored. */
type Piece = string;

const tagged = (tag: string, operands: Piece[]): Piece => `[${[`"${tag}"`, ...operands].join()}]`;

export interface BlobTable {
  get(hash: string): string | undefined;
  putIfAbsent(hash: string, json: string): void;
}

const INLINE_CHARS = 160;
const MEAN_RUN_LENGTH = 8;
const CACHE_CHARS = 16_000_000;
/** Keeps a projection's role label apart from its message, so that the message's text is shared with the mirror's. */
const PARAGRAPH_EDGE = /(?=\n\n)|(?<=\n\n(?:\[\w{1,20}\]\n)?)(?!\[\w{1,20}\]\n)/;

function cacheByText(memoMethod?: (text: string) => Piece): LRUCache<string, Piece> {
  return new LRUCache({ maxSize: CACHE_CHARS, sizeCalculation: (_piece, text) => text.length, memoMethod });
}

/**
 * Stores JSON values so that each costs only what is new in it. A list is cut into runs at points that depend on
 * its items and not on their positions, so a history that grew at the end or lost its start shares every other run
 * with the one before. Long text is a list of paragraphs, which makes a projection a list of references to messages.
 */
export class ContentStore {
  readonly #blobs: BlobTable;
  readonly #unpacked = new LRUCache<string, { value: unknown }>({ maxSize: CACHE_CHARS });
  /** By their JSON. Each turn brings the whole history again, several times over. */
  readonly #packed = cacheByText();
  /** The references to the blobs that are known to be stored. */
  readonly #refs = cacheByText((piece) => {
    const hash = digestText(piece);
    this.#blobs.putIfAbsent(hash, piece);
    return tagged("ref", [`"${hash}"`]);
  });
  #maskedWith = knownSecrets();
  /** Of all the lists and texts joined so far. A few references can unpack to a whole history. */
  #joinedSize = 0;

  constructor(blobs: BlobTable) {
    this.#blobs = blobs;
  }

  /** Everything that is recorded passes through here, which is what keeps credentials out. */
  write(value: unknown): string {
    if (this.#maskedWith !== knownSecrets()) this.forgetWrites();
    this.#maskedWith = knownSecrets();
    return this.#pack(value);
  }

  /** For when the blobs of the latest writes were rolled back. */
  forgetWrites(): void {
    this.#packed.clear();
    this.#refs.clear();
  }

  /** Results share their parts with one another and must not be changed. */
  read(stored: string): unknown {
    return this.#unpack(JSON.parse(stored) as Packed);
  }

  #pack(value: unknown): Piece {
    if (typeof value === "string") return this.#packText(mask(value));
    if (Array.isArray(value))
      return this.#packList(
        "list",
        value.map((item) => this.#packOnce(item)),
      );
    if (!isRecord(value)) return JSON.stringify(value);
    const fields = Object.entries(renameKeys(value, mask)).map(
      ([name, item]) => `${JSON.stringify(name)}:${this.#packField(name, item)}`,
    );
    return this.#intern(`{${fields.join()}}`);
  }

  #packField(name: string, value: unknown): Piece {
    if (typeof value !== "string") return this.#pack(value);
    return isSecretName(name) ? JSON.stringify(MASK) : this.#packOnce(value);
  }

  #packOnce(value: unknown): Piece {
    const json = JSON.stringify(value);
    const known = this.#packed.get(json);
    if (known !== undefined) return known;
    const piece = this.#pack(value);
    this.#packed.set(json, piece);
    return piece;
  }

  #packText(text: string): Piece {
    if (text.length <= INLINE_CHARS) return JSON.stringify(text);
    const paragraphs = text.split(PARAGRAPH_EDGE).map((paragraph) => this.#intern(JSON.stringify(paragraph)));
    return paragraphs.length === 1 ? paragraphs.join() : tagged("text", [this.#packList("list", paragraphs)]);
  }

  #packList(tag: "list" | "concat", items: Piece[]): Piece {
    const runs: Piece[][] = [];
    let run: Piece[] = [];
    let previous = 0;
    for (const item of items) {
      run.push(item);
      // Looking at pairs keeps one frequent item, such as a blank line, from deciding every cut or none.
      const isCut = crc32(item, previous) % MEAN_RUN_LENGTH === 0;
      previous = crc32(item);
      if (!isCut || run.length < 2) continue;
      runs.push(run);
      run = [];
    }
    if (run.length > 0) runs.push(run);
    if (runs.length <= 1) return this.#intern(tagged(tag, items));
    return this.#packList(
      "concat",
      runs.map((each) => this.#intern(tagged(tag, each))),
    );
  }

  #intern(piece: Piece): Piece {
    return piece.length <= INLINE_CHARS ? piece : this.#refs.memo(piece);
  }

  #unpack(packed: Packed): unknown {
    if (typeof packed !== "object" || packed === null) return packed;
    if (!Array.isArray(packed)) {
      return Object.fromEntries(Object.entries(packed).map(([key, item]) => [key, this.#unpack(item)]));
    }
    if (packed[0] === "ref") return this.#resolve(packed[1]);
    const [tag, ...operands] = packed;
    const values = operands.map((operand) => this.#unpack(operand));
    if (tag === "list") return values;
    const items = ([] as unknown[]).concat(...(values as unknown[][]));
    const joined = tag === "concat" ? items : items.join("");
    this.#joinedSize += joined.length;
    return joined;
  }

  #resolve(hash: string): unknown {
    const cached = this.#unpacked.get(hash);
    if (cached) return cached.value;
    const json = this.#blobs.get(hash);
    if (json === undefined) throw new Error(`The recording is damaged: content ${hash} is missing`);
    const before = this.#joinedSize;
    const value = this.#unpack(JSON.parse(json) as Packed);
    this.#unpacked.set(hash, { value }, { size: json.length + this.#joinedSize - before });
    return value;
  }
}

/** `Place` is whatever the rewrite needs to know of where a value stands. */
export interface Rewrite<Place> {
  /** A long text comes in paragraphs. */
  value(value: string | number, place: Place): string | number;
  key(name: string, place: Place): string;
  /** The place of a field's value. A list's items stand where the list does. */
  enter(name: string, place: Place): Place;
  /** The new name of a blob that is referred to. */
  ref(hash: string, place: Place): string;
}

/** Changes stored content without unpacking it, so that what many spans share need not be gone through for each. */
export function rewriteStored<Place>(stored: string, rewrite: Rewrite<Place>, start: Place): string {
  const visit = (packed: Packed, place: Place): Packed => {
    if (typeof packed === "boolean" || packed === null) return packed;
    if (typeof packed !== "object") return rewrite.value(packed, place);
    if (!Array.isArray(packed)) {
      const fields = Object.entries(packed).map(([name, item]): [string, Packed] => [
        name,
        visit(item, rewrite.enter(name, place)),
      ]);
      return renameKeys(Object.fromEntries(fields), (name) => rewrite.key(name, place));
    }
    if (packed[0] === "ref") return ["ref", rewrite.ref(packed[1], place)];
    const [tag, ...operands] = packed;
    return [tag, ...operands.map((operand) => visit(operand, place))] as Packed;
  };
  return JSON.stringify(visit(JSON.parse(stored) as Packed, start));
}
