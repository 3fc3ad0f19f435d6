import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Usage } from "../../../domain/engine/contract.ts";
import { isHistoryItem, type HistoryItem } from "../../../domain/requests/items.ts";
import { usageOfCounts, type CapturedRequest, type ModelRequest } from "../../../domain/requests/responses.ts";
import { messageOf } from "../../../support/errors.ts";
import { readJson5 } from "../../../support/json-files.ts";
import { isRecord, parseRecord } from "../../../support/values.ts";
import { ResponseChain } from "./chain.ts";
import { PayloadFiles, type Payloads } from "./payloads.ts";
import { PayloadShards } from "./shards.ts";
import { Tail } from "./tail.ts";

// Codex's trace is undocumented. One folder per loaded thread holds `trace.jsonl`, whose events refer to payloads.

const FORMATS: Record<number, new (dir: string) => Payloads> = { 1: PayloadFiles, 3: PayloadShards };
const OF_INTEREST = /"type":"(?:inference_|compaction_request_|tool_call_(?:started|ended)|code_cell_)/;

const manifestShape = z.object({ schema_version: z.number(), started_at_unix_ms: z.number().default(0) });
const eventShape = z.object({
  wall_time_unix_ms: z.number(),
  thread_id: z.string(),
  codex_turn_id: z.string(),
  payload: z.looseObject({ type: z.string(), error: z.string().optional().catch(undefined) }),
});
type TraceEvent = z.infer<typeof eventShape>;

const isItemList = (value: unknown): boolean => Array.isArray(value) && value.every(isHistoryItem);
const responseShape = z.object({
  response_id: z.string().nullish(),
  token_usage: z.record(z.string(), z.unknown()).nullish(),
  output_items: z.custom<HistoryItem[]>(isItemList),
});

const describeUnreadable = (error: unknown): string =>
  `Codex's trace cannot be read: ${error instanceof z.ZodError ? "an event does not say where its payload is" : messageOf(error)}`;

export interface TracedCall {
  kind: "inference" | "compaction";
  threadId: string;
  /** The traced thread's own turn. For a sub-agent's call, that is the one in which it was set to work. */
  turnId: string;
  request: CapturedRequest;
  startedAt: number;
  endedAt?: number;
  usage?: Usage;
  error?: string;
}

/** The model calls of one loaded thread and its sub-agents. Its requests are unmasked. */
export class TraceReader {
  readonly payloads: Payloads;
  readonly #threadId: string;
  readonly #events: Tail;
  readonly #chain = new ResponseChain();
  readonly #running = new Map<unknown, TracedCall>();
  readonly #runningTools = new Set<unknown>();
  readonly #subagentTurns = new Map<string, string>();
  #turnId = "";
  #lastToolEndedAt = 0;

  /** The newest trace of a thread. Throws when it has none, or one in a format that we do not know. */
  static async find(root: string, threadId: string): Promise<{ dir: string; format: number }> {
    const dirs = (await readdir(root)).filter((name) => name.endsWith(threadId)).map((name) => join(root, name));
    const bundles = await Promise.all(
      dirs.map(async (dir) => ({ dir, ...(await readJson5(join(dir, "manifest.json"), manifestShape)) })),
    );
    const [newest] = bundles.toSorted((a, b) => b.started_at_unix_ms - a.started_at_unix_ms);
    if (!newest) throw new Error("Codex wrote no trace");
    return { dir: newest.dir, format: newest.schema_version };
  }

  constructor(threadId: string, { dir, format }: { dir: string; format: number }) {
    const Format = FORMATS[format];
    if (!Format) throw new Error(`trace format ${format} is unknown`);
    this.payloads = new Format(join(dir, "payloads"));
    this.#threadId = threadId;
    this.#events = new Tail(join(dir, "trace.jsonl"));
  }

  /** When the thread was last running a tool, as of the last read. */
  get lastBusyAt(): number {
    return this.#runningTools.size > 0 ? Date.now() : this.#lastToolEndedAt;
  }

  /** The calls that have ended since the last read. */
  async *read(): AsyncGenerator<TracedCall> {
    const lines = this.#events.read(true).toString().split("\n");
    for (const line of lines.filter((each) => OF_INTEREST.test(each))) {
      const event = eventShape.safeParse(parseRecord(line)).data;
      if (!event) continue;
      const { type, inference_call_id: inference, compaction_request_id: compaction } = event.payload;
      const callId = inference ?? compaction;
      if (!/^(?:inference|compaction)_/.test(type)) this.#noteTool(event);
      else if (type.endsWith("_started")) this.#running.set(callId, await this.#begin(event));
      else yield* await this.#end(callId, event);
    }
  }

  /** Gives up on the calls that `isOver`, whose end Codex may write late or never. */
  takeUnfinished(isOver: (call: TracedCall) => boolean): TracedCall[] {
    const over = [...this.#running].filter(([, call]) => isOver(call));
    for (const [id] of over) this.#running.delete(id);
    return over.map(([, call]) => call);
  }

  async #begin(event: TraceEvent): Promise<TracedCall> {
    const { thread_id: threadId, wall_time_unix_ms: startedAt, payload } = event;
    const kind = payload.type === "inference_started" ? "inference" : "compaction";
    const request = await this.#request(event).catch((error: unknown) => ({ missing: describeUnreadable(error) }));
    return { kind, threadId, turnId: this.#ownTurnOf(event), request, startedAt };
  }

  async #request({ thread_id: threadId, payload }: TraceEvent): Promise<CapturedRequest> {
    const read = async (ref: unknown): Promise<ModelRequest> => {
      const body = await this.payloads.read(ref);
      if (isRecord(body) && isItemList(body.input)) return body as ModelRequest;
      throw new Error("what it holds is not a request");
    };
    const sent = await read(payload.request_payload);
    const warmed = payload.warmup_context_payload ? await read(payload.warmup_context_payload) : undefined;
    return this.#chain.rebuild(threadId, sent, warmed?.input);
  }

  async #end(callId: unknown, { wall_time_unix_ms: endedAt, payload }: TraceEvent): Promise<TracedCall[]> {
    const call = this.#running.get(callId);
    if (!call) return [];
    this.#running.delete(callId);
    // Without its response a call has no usage, and the next one says that the chain is broken.
    const stored = await this.payloads.read(payload.response_payload).catch(() => undefined);
    const {
      response_id: responseId,
      token_usage: counts,
      output_items: output = [],
    } = responseShape.safeParse(stored).data ?? {};
    const { body } = call.request;
    if (responseId && body) this.#chain.extend(call.threadId, responseId, body.input, output);
    return [{ ...call, endedAt, usage: counts ? usageOfCounts(counts) : undefined, error: payload.error }];
  }

  #ownTurnOf({ thread_id: threadId, codex_turn_id: turnId }: TraceEvent): string {
    if (threadId !== this.#threadId) {
      const owner = this.#subagentTurns.get(turnId) ?? this.#turnId;
      this.#subagentTurns.set(turnId, owner);
      return owner;
    }
    // A tool that an interrupt cut short never ends, and the model is not called while one runs.
    this.#runningTools.clear();
    return (this.#turnId = turnId);
  }

  #noteTool({ thread_id: threadId, wall_time_unix_ms: time, payload }: TraceEvent): void {
    if (threadId !== this.#threadId) return;
    const id = payload.tool_call_id ?? payload.runtime_cell_id;
    if (payload.type.endsWith("_started")) this.#runningTools.add(id);
    else if (this.#runningTools.delete(id)) this.#lastToolEndedAt = time;
  }
}
