import { crc32 } from "node:zlib";
import { LRUCache } from "lru-cache";
import { looksLikeBase64 } from "../support/base64.ts";
import { MEGABYTE } from "../support/bytes.ts";
import { isSecretName, MASK } from "../support/credentials.ts";
import { knownSecrets, mask } from "../support/secrets.ts";
import { onceIfImmutable } from "../support/snapshot.ts";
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

const refTo = (hash: string): Piece => tagged("ref", [`"${hash}"`]);

/** A stretch of a list, and what it is packed to. */
interface Run {
  tag: "list" | "concat";
  items: Piece[];
  piece: Piece;
}

export interface BlobTable {
  get(hash: string): string | undefined;
  putIfAbsent(hash: string, json: string): void;
}

const INLINE_CHARS = 160;
const MEAN_RUN_LENGTH = 8;
const CACHED_RUNS = 20_000;
const CACHE_CHARS = 16_000_000;
/** A few of the longest prompts. */
const WRITTEN_CHARS = 4_000_000;
/** As many images as a transcript may have. Each is in memory once, however many spans have it. */
const IMAGE_CACHE_CHARS = 256 * MEGABYTE;
/** Keeps a projection's role label apart from its message, so that the message's text is shared with the mirror's. */
const PARAGRAPH_EDGE = /(?=\n\n)|(?<=\n\n(?:\[\w{1,20}\]\n)?)(?!\[\w{1,20}\]\n)/;

/** What an entry takes beside its text. */
const ENTRY_CHARS = 100;

function cacheByText(maxSize: number, memoMethod: (text: string) => Piece): LRUCache<string, Piece> {
  return new LRUCache({ maxSize, sizeCalculation: (_piece, text) => text.length + ENTRY_CHARS, memoMethod });
}

/**
 * Stores JSON values so that each costs only what is new in it. A list is cut into runs at points that depend on
 * its items and not on their positions, so a history that grew at the end or lost its start shares every other run
 * with the one before. Long text is a list of paragraphs, which makes a projection a list of references to messages.
 */
export class ContentStore {
  readonly #blobs: BlobTable;
  readonly #unpacked = new LRUCache<string, { value: unknown }>({ maxSize: CACHE_CHARS });
  readonly #unpackedImages = new LRUCache<string, { value: unknown }>({ maxSize: IMAGE_CACHE_CHARS });
  /** Each turn brings the whole history again, several times over. These know what it was packed to. */
  #packItem = onceIfImmutable((item: unknown) => this.#pack(item));
  readonly #names = cacheByText(MEGABYTE, (name) => mask(name));
  readonly #texts = cacheByText(WRITTEN_CHARS, (text) => this.#packText(mask(text)));
  readonly #images = cacheByText(IMAGE_CACHE_CHARS, (text) => this.#packImage(mask(text)));
  /** The runs that have ended, by their first item. */
  readonly #runs = new LRUCache<Piece, Run>({ max: CACHED_RUNS });
  /** The references to the blobs that are known to be stored. */
  readonly #refs = cacheByText(WRITTEN_CHARS, (piece) => refTo(this.#put(piece)));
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
    for (const cache of [this.#names, this.#texts, this.#images, this.#refs, this.#runs]) cache.clear();
    this.#packItem = onceIfImmutable((item) => this.#pack(item));
  }

  /** Results share their parts with one another and must not be changed. */
  read(stored: string): unknown {
    return this.#unpack(JSON.parse(stored) as Packed);
  }

  #pack(value: unknown): Piece {
    if (typeof value === "string") return (looksLikeBase64(value) ? this.#images : this.#texts).memo(value);
    if (Array.isArray(value)) return this.#packList("list", value.map(this.#packItem));
    if (!isRecord(value)) return JSON.stringify(value);
    const fields = Object.entries(renameKeys(value, (key) => this.#names.memo(key))).map(([name, item]) => {
      const isSecret = typeof item === "string" && isSecretName(name);
      return `${JSON.stringify(name)}:${isSecret ? JSON.stringify(MASK) : this.#pack(item)}`;
    });
    return this.#intern(`{${fields.join()}}`);
  }

  #packImage(data: string): Piece {
    const hash = this.#put(JSON.stringify(data));
    this.#unpackedImages.set(hash, { value: data }, { size: data.length });
    return refTo(hash);
  }

  #packText(text: string): Piece {
    if (text.length <= INLINE_CHARS) return JSON.stringify(text);
    const paragraphs = text.split(PARAGRAPH_EDGE).map((paragraph) => this.#intern(JSON.stringify(paragraph)));
    return paragraphs.length === 1 ? paragraphs.join() : tagged("text", [this.#packList("list", paragraphs)]);
  }

  #packList(tag: Run["tag"], items: Piece[]): Piece {
    const runs: Piece[] = [];
    for (let start = 0; start < items.length;) {
      const run = this.#runAt(tag, items, start);
      runs.push(run.piece);
      start += run.items.length;
    }
    return runs.length > 1 ? this.#packList("concat", runs) : (runs[0] ?? tagged(tag, []));
  }

  #runAt(tag: Run["tag"], list: Piece[], start: number): Run {
    const first = list[start] ?? "";
    const known = list.length > start + 1 ? this.#runs.get(first) : undefined;
    if (known?.tag === tag && known.items.every((item, index) => item === list[start + index])) return known;
    // Looking at pairs keeps one frequent item, such as a blank line, from deciding every cut or none.
    const isCutAfter = (at: number): boolean =>
      crc32(list[at] ?? "", crc32(list[at - 1] ?? "")) % MEAN_RUN_LENGTH === 0;
    let last = start + 1;
    while (last < list.length && !isCutAfter(last)) last += 1;
    const items = list.slice(start, last + 1);
    const run = { tag, items, piece: this.#intern(tagged(tag, items)) };
    if (last < list.length) this.#runs.set(first, run);
    return run;
  }

  #put(json: string): string {
    const hash = digestText(json);
    this.#blobs.putIfAbsent(hash, json);
    return hash;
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
    const cached = this.#unpacked.get(hash) ?? this.#unpackedImages.get(hash);
    if (cached) return cached.value;
    const json = this.#blobs.get(hash);
    if (json === undefined) throw new Error(`The recording is damaged: content ${hash} is missing`);
    const before = this.#joinedSize;
    const value = this.#unpack(JSON.parse(json) as Packed);
    const cache = typeof value === "string" && looksLikeBase64(value) ? this.#unpackedImages : this.#unpacked;
    cache.set(hash, { value }, { size: json.length + this.#joinedSize - before });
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
