import { join } from "node:path";
import { constants, createZstdDecompress } from "node:zlib";
import { z } from "zod";
import { GrowingJson } from "../../../support/growing-json.ts";
import type { Payloads } from "./payloads.ts";
import { Tail } from "./tail.ts";

// A decompressed shard is a run of records: u16 id length, u64 payload length, id, JSON. A payload with `parts` is a
// list of JSON fragments, between which those parts go; each image is stored once that way.

const RECORD_HEADER_BYTES = 10;

const recordRef = z.object({ raw_payload_id: z.string(), shard: z.int() });
const payloadRef = recordRef.extend({ parts: z.array(recordRef).default([]) });
type RecordRef = z.infer<typeof recordRef>;

/** One shard, which Codex is still writing, decompressed once from start to end. */
class Shard {
  readonly #tail: Tail;
  readonly #zstd = createZstdDecompress({ flush: constants.ZSTD_e_flush });
  readonly #failed = new Promise<never>((_resolve, reject) => this.#zstd.on("error", reject));
  #chunks: Buffer[] = [];
  #unread = Buffer.alloc(0);
  readonly #kept?: Map<string, string>;

  /** Payloads are asked for in the order in which they were written, and let go. Parts are asked for again. */
  constructor(file: string, holds: "payloads" | "parts") {
    if (holds === "parts") this.#kept = new Map();
    this.#tail = new Tail(file);
    this.#zstd.on("data", (chunk: Buffer) => this.#chunks.push(chunk));
  }

  async take(id: string): Promise<string | undefined> {
    return this.#kept?.get(id) ?? this.#seek(id) ?? (await this.#refill(), this.#seek(id));
  }

  async #refill(): Promise<void> {
    const compressed = this.#tail.read();
    await Promise.race([new Promise((resolve) => this.#zstd.write(compressed, resolve)), this.#failed]);
    this.#unread = Buffer.concat([this.#unread, ...this.#chunks]);
    this.#chunks = [];
  }

  #seek(id: string): string | undefined {
    while (this.#unread.length >= RECORD_HEADER_BYTES) {
      const record = this.#unread;
      const idEnd = RECORD_HEADER_BYTES + record.readUInt16LE(0);
      const end = idEnd + Number(record.readBigUInt64LE(2));
      if (end > record.length) break;
      this.#unread = record.subarray(end);
      const recordId = record.toString("utf8", RECORD_HEADER_BYTES, idEnd);
      this.#kept?.set(recordId, record.toString("utf8", idEnd, end));
      if (recordId === id) return record.toString("utf8", idEnd, end);
    }
    return undefined;
  }
}

/** Format 3: zstd shards of about 8 MB. */
export class PayloadShards implements Payloads {
  readonly #dir: string;
  readonly #partShards = new Map<number, Shard>();
  readonly #readShards = new Set<number>();
  readonly #json = new GrowingJson("input");
  #current?: { number: number; shard: Shard };

  constructor(dir: string) {
    this.#dir = dir;
  }

  async read(ref: unknown): Promise<unknown> {
    const { parts, ...record } = payloadRef.parse(ref);
    const stored: unknown = this.#json.parse(found(await this.#payload(record), record));
    if (parts.length === 0) return stored;

    const pieces: string[] = [];
    for (const [index, fragment] of z.array(z.string()).parse(stored).entries()) {
      const part = parts[index];
      pieces.push(fragment, part ? found(await this.#part(part), part) : "");
    }
    return JSON.parse(pieces.join(""));
  }

  takeSpentFiles(): string[] {
    const current = this.#current?.number ?? 0;
    const spent = [...this.#readShards].filter((number) => number < current && !this.#partShards.has(number));
    for (const number of spent) this.#readShards.delete(number);
    return spent.map((number) => this.#fileOf(number));
  }

  /** Sub-agents write at the same time, so now and then a payload has been passed over and the shard is read anew. */
  async #payload({ raw_payload_id: id, shard: number }: RecordRef): Promise<string | undefined> {
    const ahead = this.#current?.number === number ? await this.#current.shard.take(id) : undefined;
    if (ahead !== undefined) return ahead;
    this.#current = { number, shard: new Shard(this.#fileOf(number), "payloads") };
    this.#readShards.add(number);
    return this.#current.shard.take(id);
  }

  #part({ raw_payload_id: id, shard: number }: RecordRef): Promise<string | undefined> {
    const shard = this.#partShards.get(number) ?? new Shard(this.#fileOf(number), "parts");
    this.#partShards.set(number, shard);
    return shard.take(id);
  }

  #fileOf(shard: number): string {
    return join(this.#dir, `${String(shard).padStart(6, "0")}.zst`);
  }
}

function found(json: string | undefined, { raw_payload_id: id }: RecordRef): string {
  if (json === undefined) throw new Error(`it lacks ${id}`);
  return json;
}
