import type { DatabaseSync } from "node:sqlite";
import { textOf } from "../domain/engine/messages.ts";
import type { ConversationSource } from "../domain/source.ts";
import { labelOf } from "../domain/title.ts";
import { isSecretName, MASK } from "../support/credentials.ts";
import { digestText } from "../support/values.ts";
import { rewriteStored, type Rewrite } from "./content.ts";
import type { ExportRequest } from "./export-request.ts";
import { SCHEMA } from "./schema.ts";
import { messagesByTurn } from "./turn-messages.ts";
import type { UserMasks } from "./user-masks.ts";
import { USER_DATA, type Shape } from "./vocabulary.ts";

/** The place of a value whose field is named like a credential. */
const SECRET: Shape = {};

/** A conversation, as whatever can write it into an export. */
export interface Exportable {
  source: ConversationSource;
  /** Of the content that it has packed. */
  blobOf(hash: string): string | undefined;
  /** Adds its rows, each payload by way of `copy`. */
  write(into: DatabaseSync, copy: (packed: string, shape: Shape) => string): void;
}

/** Writes a conversation into an empty database, with all but a recording's own vocabulary masked. */
export class MaskedCopy implements Rewrite<Shape> {
  readonly #from: Exportable;
  readonly #into: DatabaseSync;
  readonly #masks: UserMasks;
  /** One blob can stand both where it is ours and where it is the user's, so it is rewritten for each shape. */
  readonly #rewritten = new Map<Shape, Map<string, string>>();
  /** By the digest of what was written, so that equal results are still shared. */
  readonly #names = new Map<string, string>();

  constructor(from: Exportable, into: DatabaseSync, masks: UserMasks) {
    this.#from = from;
    this.#into = into;
    this.#masks = masks;
  }

  value(value: string | number, shape: Shape): string | number {
    if (shape.spares?.(value)) return value;
    if (shape === SECRET && typeof value === "string") return MASK;
    const masked = this.#masks.apply(String(value));
    return masked === String(value) ? value : masked;
  }

  key(name: string, shape: Shape): string {
    return (shape.others ?? shape.fields?.has(name)) ? name : this.#masks.apply(name);
  }

  enter(name: string, shape: Shape): Shape {
    return shape.fields?.get(name) ?? shape.others ?? (isSecretName(name) ? SECRET : USER_DATA);
  }

  ref(hash: string, shape: Shape): string {
    const known = this.#rewritten.get(shape) ?? new Map<string, string>();
    this.#rewritten.set(shape, known);
    const name = known.get(hash) ?? this.#copyBlob(hash, shape);
    known.set(hash, name);
    return name;
  }

  write({ title, pins }: ExportRequest): void {
    this.#into.exec(`PRAGMA journal_mode = OFF; BEGIN; ${SCHEMA}`);
    const about = { title: this.#title(title), pins: pins.map((pin) => this.#masks.apply(pin)) };
    this.#into.prepare("INSERT INTO about VALUES (?)").run(JSON.stringify(about));
    this.#from.write(this.#into, (packed, shape) => rewriteStored(packed, this, shape));
    this.#into.exec("COMMIT");
  }

  /** Blobs are numbered afresh, since the hash of a short text would give away what was masked in it. */
  #copyBlob(hash: string, shape: Shape): string {
    const json = rewriteStored(String(this.#from.blobOf(hash)), this, shape);
    const digest = digestText(json);
    const name = this.#names.get(digest) ?? String(this.#names.size);
    this.#names.set(digest, name);
    this.#into.prepare("INSERT OR IGNORE INTO content VALUES (?, ?)").run(name, json);
    return name;
  }

  /** A title that was cut from the first message may end in half a name, so it is cut again from the masked message. */
  #title(title: string): string {
    const [turn] = messagesByTurn(this.#from.source);
    const openings = turn ? [turn.prompt, ...(turn.history ?? []).slice(0, 1).map(textOf)] : [];
    for (const opening of openings) {
      const [start = ""] = labelOf(opening).split(MASK);
      const isWhole = start === opening.trim().replace(/\s+/g, " ");
      if (isWhole || !title.includes(start)) continue;
      return this.#masks.apply(title.slice(0, title.indexOf(start))) + labelOf(this.#masks.apply(opening));
    }
    return this.#masks.apply(title);
  }
}
