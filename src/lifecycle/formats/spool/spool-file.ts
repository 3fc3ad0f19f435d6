import { z } from "zod";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { messageShape } from "../../domain/engine/shapes.ts";
import { plural, sum } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { InputError } from "../../support/errors.ts";
import { mask, masked } from "../../support/secrets.ts";
import { isRecord } from "../../support/values.ts";
import { LineFile, type Fields, type LineRange } from "../index/line-file.ts";
import { isIntact, SPOOL_VERSION } from "./records.ts";

/** Lists of lists could otherwise stand for more than fits in memory. */
const MAX_MESSAGES = 1_000_000;

const ofCall = { run: z.string(), call: z.int() };
const seqs = z.array(z.int());
const error = z.object({
  name: z.string(),
  message: z.string(),
  stack: z.string().optional(),
  code: z.string().optional(),
});
const recordShape = z.discriminatedUnion("type", [
  z.object({ type: z.literal("turnscope-spool"), version: z.int(), sessionId: z.string() }),
  z.object({ type: z.literal("message"), message: z.unknown() }),
  z.object({ type: z.literal("list"), items: seqs.min(2) }),
  z.object({
    type: z.literal("start"),
    ...ofCall,
    kind: z.string(),
    at: z.number(),
    input: z.looseObject({}),
  }),
  z.object({
    type: z.literal("end"),
    ...ofCall,
    at: z.number(),
    output: z.unknown().optional(),
    error: error.optional(),
  }),
  z.object({ type: z.literal("lost"), count: z.int(), reason: z.string() }),
]);
type Parsed = z.infer<typeof recordShape>;
type Start = Extract<Parsed, { type: "start" }>;
type End = Extract<Parsed, { type: "end" }>;

/** The start or the end of a call, whose payload is read on demand. */
export type CallEdge = (Omit<Start, "input"> | Omit<End, "output">) & {
  /** Whether each of its messages is well-formed. */
  isSound: boolean;
  /** Its payload with an empty list for its messages. */
  outline(): unknown;
  payload(): unknown;
};

interface Stored {
  count: number;
  isSound: boolean;
  /** A message has its place, and a list its items. */
  place?: LineRange;
  items?: Stored[];
}

const messageIn = derived((record: Fields) => masked(Object(record.message) as AgentMessage));

/** One file of a spool. A line that fails its checksum is skipped, and so is every line that refers to it. */
export class SpoolFile implements Disposable {
  readonly lines: LineFile;
  session?: { id: string; key?: string };
  readonly #stored = new Map<number, Stored>();
  readonly #notes: string[] = [];
  #nextSeq = 0;
  #missing = 0;

  constructor(path: string) {
    this.lines = new LineFile(path, { keepsImages: true });
  }

  get warnings(): string[] {
    const missing = this.#missing > 0 ? [`It lacks ${plural(this.#missing, "line")}.`] : [];
    return [...this.lines.warnings, ...missing, ...this.#notes];
  }

  /** Reads on. False when nothing is left, until the file grows. */
  scan(take: (event: CallEdge) => void): boolean {
    return this.lines.scan((record, place) => {
      if (record.type === "turnscope-spool" && Number(record.version) > SPOOL_VERSION)
        throw new InputError(`it was written by a newer Turnscope's recorder (format ${Number(record.version)})`);
      if (!isIntact(Buffer.from(this.lines.bytesAt(place), "latin1"), record.crc)) return "it fails its checksum";
      const seq = Number(record.seq);
      if (!(seq >= this.#nextSeq)) return "it is out of order";
      this.#missing += seq - this.#nextSeq;
      this.#nextSeq = seq + 1;
      const parsed = recordShape.safeParse(record).data;
      return parsed ? this.#take(parsed, seq, place, take) : "it is not a record of a spool";
    });
  }

  [Symbol.dispose](): void {
    this.lines[Symbol.dispose]();
  }

  #take(record: Parsed, seq: number, place: LineRange, take: (event: CallEdge) => void): string | undefined {
    const decoded = (): Fields => this.lines.read(place);
    if (record.type === "message") {
      this.#stored.set(seq, { count: 1, isSound: messageShape.safeParse(record.message).success, place });
    } else if (record.type === "turnscope-spool") {
      const { sessionId, sessionKey } = decoded();
      this.session = { id: String(sessionId), key: typeof sessionKey === "string" ? sessionKey : undefined };
    } else if (record.type === "lost") {
      this.#notes.push(`The recorder lost ${plural(record.count, "record")}: ${mask(String(decoded().reason))}.`);
    } else {
      const side = record.type === "start" ? "input" : "output";
      const value = (record as Fields)[side];
      const named = record.type === "list" ? record.items : isRecord(value) && value.messages;
      const list = Array.isArray(named) ? this.#listOf(named) : undefined;
      if (list === null) return "it refers to a line that is missing";
      if (list && list.count > MAX_MESSAGES) return "it has too many messages";
      if (record.type === "list") return void this.#stored.set(seq, list as Stored);
      const read = (messages: AgentMessage[]): unknown => {
        const { [side]: stored } = masked(decoded());
        return list ? { ...(stored as Fields), messages } : stored;
      };
      const [outline, payload] = [(): unknown => read([]), (): unknown => read(list ? this.#messagesOf(list) : [])];
      const failure = record.type === "end" && record.error && { error: masked(error.parse(decoded().error)) };
      const { input: _input, output: _output, ...event } = record as Fields;
      take({ ...event, ...failure, isSound: list?.isSound ?? true, outline, payload } as CallEdge);
    }
    return undefined;
  }

  #listOf(named: unknown[]): Stored | null {
    const items = named.map((seq) => this.#stored.get(seq as number));
    if (!items.every((item) => item !== undefined)) return null;
    return { count: sum(items, ({ count }) => count), isSound: items.every(({ isSound }) => isSound), items };
  }

  /** A message is the same object in every list, for as long as its line stays in the cache. */
  #messagesOf(list: Stored): AgentMessage[] {
    const messages: AgentMessage[] = [];
    for (const waiting = [list]; waiting.length > 0;) {
      const { place, items = [] } = waiting.pop() as Stored;
      for (const item of items.toReversed()) waiting.push(item);
      const record = place && this.lines.read(place);
      if (record) messages.push(messageIn(record));
    }
    return messages;
  }
}
