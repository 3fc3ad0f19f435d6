import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { constants, createZstdDecompress } from "node:zlib";
import { z } from "zod";
import type { Usage } from "../../engine/contract.ts";
import { readJson5 } from "../../support/json-files.ts";
import { isRecord } from "../../support/values.ts";
import { toUsage, type ModelRequest } from "../responses.ts";

// Codex's trace is undocumented. One folder per loaded thread holds `trace.jsonl`, whose events name payloads in
// zstd shards. A decompressed shard is a run of records: u16 id length, u64 payload length, id, JSON. A
// payload with `parts` is a list of JSON fragments, between which those parts go; each image is stored once that way.

const KNOWN_SCHEMA = 3;
const RECORD_HEADER_BYTES = 10;

const manifestShape = z.object({ schema_version: z.number(), started_at_unix_ms: z.number().default(0) });
const partRef = z.object({ raw_payload_id: z.string(), shard: z.int() });
const payloadRef = partRef.extend({ parts: z.array(partRef).default([]) });
const eventShape = z.object({
  wall_time_unix_ms: z.number(),
  codex_turn_id: z.string().nullish(),
  payload: z.object({
    type: z.string(),
    request_payload: payloadRef.nullish(),
    response_payload: payloadRef.nullish(),
  }),
});
const requestShape = z.custom((body) => isRecord(body) && Array.isArray(body.input), "the trace holds no request");
const responseShape = z.object({
  token_usage: z
    .object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      cached_input_tokens: z.number().optional(),
      cache_write_input_tokens: z.number().optional(),
    })
    .nullish(),
});

export interface TracedRequest {
  body: ModelRequest;
  startedAt: number;
  endedAt?: number;
  usage?: Usage;
}

/** Reads what has been appended to a file since the last call. */
class Tail {
  readonly #file: string;
  #offset = 0;

  constructor(file: string) {
    this.#file = file;
  }

  /** Synchronous, since a turn waits for it and there are only a few kilobytes, just written. */
  read(wholeLinesOnly = false): Buffer {
    const file = openSync(this.#file, "r");
    const bytes = Buffer.allocUnsafe(fstatSync(file).size - this.#offset);
    readSync(file, bytes, { position: this.#offset });
    closeSync(file);
    const taken = wholeLinesOnly ? bytes.subarray(0, bytes.lastIndexOf("\n") + 1) : bytes;
    this.#offset += taken.length;
    return taken;
  }
}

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

  async take(id: string): Promise<string> {
    const json = this.#kept?.get(id) ?? this.#seek(id) ?? (await this.#refill(), this.#seek(id));
    if (json === undefined) throw new Error(`the trace lacks ${id}`);
    return json;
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

/** The model requests of one loaded thread, exactly as Codex sent them. No credential is ever in a trace. */
export class TraceReader {
  readonly dir: string;
  readonly #events: Tail;
  readonly #partShards = new Map<number, Shard>();
  readonly #readShards = new Set<number>();
  #shard?: { number: number; reader: Shard };

  /** Throws when the thread has no trace, or one in a format that we do not know. */
  static async open(root: string, threadId: string): Promise<TraceReader> {
    const dirs = (await readdir(root)).filter((name) => name.endsWith(threadId)).map((name) => join(root, name));
    const bundles = await Promise.all(
      dirs.map(async (dir) => ({ dir, ...(await readJson5(join(dir, "manifest.json"), manifestShape)) })),
    );
    const [newest] = bundles.toSorted((a, b) => b.started_at_unix_ms - a.started_at_unix_ms);
    if (!newest) throw new Error("Codex wrote no trace");
    if (newest.schema_version !== KNOWN_SCHEMA) throw new Error(`trace format ${newest.schema_version} is unknown`);
    return new TraceReader(newest.dir);
  }

  private constructor(dir: string) {
    this.dir = dir;
    this.#events = new Tail(join(dir, "trace.jsonl"));
  }

  /** A turn's requests. Turns must be asked for in order. */
  async *requestsOf(turnId: string): AsyncGenerator<TracedRequest> {
    let request: TracedRequest | undefined;
    const lines = this.#events.read(true).toString().split("\n");
    for (const line of lines.filter((each) => each.includes('"inference_'))) {
      const event = eventShape.safeParse(JSON.parse(line)).data;
      if (event?.codex_turn_id !== turnId || !event.payload.type.startsWith("inference_")) continue;
      const { request_payload: sent, response_payload: received } = event.payload;
      if (sent) {
        if (request) yield request;
        request = {
          body: requestShape.parse(await this.#payload(sent)) as ModelRequest,
          startedAt: event.wall_time_unix_ms,
        };
      } else if (request) {
        request.endedAt = event.wall_time_unix_ms;
        if (received) request.usage = usageOf(await this.#payload(received));
      }
    }
    if (request) yield request;
  }

  /** The files that Codex has finished, and that hold nothing that a later request needs. Each is named once. */
  takeSpentShards(): string[] {
    const current = this.#shard?.number ?? 0;
    const spent = [...this.#readShards].filter((number) => number < current && !this.#partShards.has(number));
    for (const number of spent) this.#readShards.delete(number);
    return spent.map((number) => this.#fileOf(number));
  }

  async #payload({ raw_payload_id: id, shard: number, parts }: z.infer<typeof payloadRef>): Promise<unknown> {
    if (this.#shard?.number !== number) this.#shard = { number, reader: new Shard(this.#fileOf(number), "payloads") };
    this.#readShards.add(number);
    const stored: unknown = JSON.parse(await this.#shard.reader.take(id));
    if (parts.length === 0) return stored;

    const pieces: string[] = [];
    for (const [index, fragment] of z.array(z.string()).parse(stored).entries()) {
      const part = parts[index];
      pieces.push(fragment, part ? await this.#part(part) : "");
    }
    return JSON.parse(pieces.join(""));
  }

  #part({ raw_payload_id: id, shard: number }: z.infer<typeof partRef>): Promise<string> {
    const shard = this.#partShards.get(number) ?? new Shard(this.#fileOf(number), "parts");
    this.#partShards.set(number, shard);
    return shard.take(id);
  }

  #fileOf(shard: number): string {
    return join(this.dir, "payloads", `${String(shard).padStart(6, "0")}.zst`);
  }
}

function usageOf(response: unknown): Usage | undefined {
  const counts = responseShape.parse(response).token_usage;
  if (!counts) return undefined;
  const { input_tokens: input, output_tokens: output, cached_input_tokens: cached } = counts;
  return toUsage({ input, output, cached, written: counts.cache_write_input_tokens });
}
