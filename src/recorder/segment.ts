import { hash } from "node:crypto";
import { appendFileSync, constants } from "node:fs";
import { sealedLine, SPOOL_VERSION, type SpoolRecord } from "../lifecycle/formats/spool/records.ts";
import { copyOf, fits, outlineOf, safeJson } from "./plain.ts";

/** A list is cut into parts of about 2 ** PART_BITS items, so that one that has grown shares all but its last. */
const PART_BITS = 4;
const PART_LENGTH = 2 ** PART_BITS;
const { O_APPEND, O_CREAT, O_EXCL, O_WRONLY } = constants;

export interface SessionName {
  sessionId: string;
  sessionKey?: string;
}

interface Stored {
  seq: number;
  /** What it was, and which came after it the last time. A history is then checked against the one before. */
  outline?: unknown[];
  next?: Stored;
}

/** By the item alone, so that a window that slides is cut in the same places. */
const endsPart = (seq: number): boolean => Math.imul(seq, 0x9e37_79b1) >>> (32 - PART_BITS) === 0;

/** One file of a session's spool. It holds every message that it refers to, and only one process ever writes to it. */
export class Segment {
  readonly path: string;
  readonly startedAt = Date.now();
  bytes = 0;
  /** Of the messages that it holds on to. */
  heldChars = 0;
  readonly #messages = new Map<string, Stored>();
  readonly #lists = new Map<string, number>();
  #last = { items: [] as number[], folded: [] as number[] };
  #unwritten = "";
  #seq = 0;

  constructor(path: string, session: SessionName) {
    this.path = path;
    this.add({ type: "turnscope-spool", version: SPOOL_VERSION, ...session });
  }

  add(record: SpoolRecord): number {
    return this.#addLine(safeJson(record));
  }

  /** Adds the messages that are new, and returns what stands for the list. */
  addMessages(messages: readonly unknown[]): number[] {
    let previous: Stored | undefined;
    const items = messages.map((message) => {
      const expected = previous?.next;
      const stored = expected?.outline && fits(message, expected.outline) ? expected : this.#addMessage(message);
      if (previous) previous.next = stored;
      previous = stored;
      return stored.seq;
    });
    // An engine that changes nothing, and a call that follows another, have the list before.
    const last = this.#last;
    if (items.length !== last.items.length || items.some((seq, at) => seq !== last.items[at]))
      this.#last = { items, folded: this.#folded(items) };
    return this.#last.folded;
  }

  /** Synchronous, so that a call is on disk before it can hang or end the process. Returns the bytes written. */
  write(): number {
    const bytes = Buffer.from(this.#unwritten);
    this.#unwritten = "";
    // A file that someone has removed must not come back without its start.
    const flag = O_WRONLY | O_APPEND | (this.bytes === 0 ? O_CREAT | O_EXCL : 0);
    appendFileSync(this.path, bytes, { flag: flag as unknown as string, mode: 0o600 });
    this.bytes += bytes.length;
    return bytes.length;
  }

  /** Gives back memory. The next history is then known by its hashes alone. */
  release(): void {
    for (const stored of this.#messages.values()) stored.outline = stored.next = undefined;
    this.heldChars = 0;
  }

  #addLine(json: string): number {
    this.#unwritten += sealedLine(this.#seq, json);
    return this.#seq++;
  }

  #addMessage(message: unknown): Stored {
    const copy = copyOf(message);
    const json = JSON.stringify(copy) ?? "null";
    const key = hash("sha1", json, "base64");
    const stored = this.#messages.get(key) ?? { seq: this.add({ type: "message", message: Object(copy) as object }) };
    this.#messages.set(key, stored);
    if (!stored.outline) this.heldChars += json.length;
    stored.outline = outlineOf(copy);
    return stored;
  }

  #folded(items: number[]): number[] {
    if (items.length <= PART_LENGTH) return items;
    const parts: number[] = [];
    let start = 0;
    items.forEach((seq, at) => {
      if (at === start || !endsPart(seq)) return;
      const part = items.slice(start, (start = at + 1));
      const key = part.join();
      if (!this.#lists.has(key)) this.#lists.set(key, this.add({ type: "list", items: part }));
      parts.push(this.#lists.get(key) as number);
    });
    return [...this.#folded(parts), ...items.slice(start)];
  }
}
