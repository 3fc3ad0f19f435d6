import { AsyncLocalStorage } from "node:async_hooks";
import { NO_SESSION, type RequestInput } from "../lifecycle/formats/spool/records.ts";
import { isRecord, parseRecord } from "../lifecycle/support/values.ts";
import { countsIn } from "./answers.ts";
import { Run, sessionOf } from "./runs.ts";
import type { SessionName } from "./segment.ts";
import type { Spool } from "./spool.ts";
import { listenToModelCalls, MAX_BODY_BYTES, type Sent } from "./wire.ts";

/** A request and the hook that says whose it was come within this of each other, in either order. */
const TYING_MS = 3000;
/** A call whose end OpenClaw never announces is forgotten in the end. */
const MAX_OPEN_CALLS = 1000;
/** These come again in each request, and are stored once, as an item of the history is. */
const LONG_FIELDS = ["tools", "instructions", "system", "systemInstruction"];
const HISTORIES = ["input", "messages", "contents"];
const UNSEEN = "the recorder did not see it, as happens over a WebSocket";
const TOO_LARGE = "it is larger than the 64 MB that the recorder keeps";

/** An engine's call, during which a model call is that engine's own. */
interface EngineCall {
  session?: SessionName;
  isOver: boolean;
}

type Request = Sent<SessionName | undefined> & { endedAt: number };

/** A model call as OpenClaw's hooks announce it. */
interface Announced {
  session: SessionName;
  spanId?: string;
  startedAt: number;
  bytes?: unknown;
  isSeen: boolean;
}

/** Undefined for what only has a model API's path. */
function inputOf({
  api,
  model,
  body: { bytes, chunks },
}: Request): (Omit<RequestInput, "purpose"> & { messages?: unknown[] }) | undefined {
  if (bytes > MAX_BODY_BYTES) return { api, model, missing: TOO_LARGE };
  const body = parseRecord(Buffer.concat(chunks).toString()) ?? {};
  const history = HISTORIES.find((name) => Array.isArray(body[name]));
  const named = model ?? body.model;
  // OpenClaw's Codex plugin can pass Codex's requests on, and those are in its rollouts.
  if (!history || typeof named !== "string" || "client_metadata" in body) return undefined;
  const long = LONG_FIELDS.filter((name) => name in body);
  const fields = Object.fromEntries(Object.entries(body).filter(([name]) => name !== history && !long.includes(name)));
  const messages = [...long.map((name) => ({ value: body[name] })), ...(body[history] as unknown[])];
  return { api, model: named, fields, long, history, messages };
}

/** Records each model request that the gateway's own process sends, under the session that it was for. */
export class ModelCalls {
  untied = 0;
  readonly #spool: Spool;
  readonly #inEngine = new AsyncLocalStorage<EngineCall>();
  /** By the call's id. */
  readonly #announced = new Map<unknown, Announced>();
  readonly #waiting = new Set<Request>();
  #stop?: () => void;

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  listen(): void {
    this.#stop ??= listenToModelCalls({
      origin: () => {
        const call = this.#inEngine.getStore();
        return call?.isOver ? undefined : call?.session;
      },
      onEnded: (sent) => this.#take({ ...sent, endedAt: Date.now() }),
      quietly: (work) => this.#spool.quietly(work),
    });
  }

  stop(): void {
    this.#stop?.();
    this.#stop = undefined;
    for (const request of this.#waiting) this.#giveUp(request);
  }

  /** `work` calls an engine, and is given what to call once that has ended. */
  duringEngineCall<T>(params: unknown, work: (end: () => void) => T): T {
    const call = { session: this.#spool.quietly(() => sessionOf(params)), isOver: false };
    return this.#inEngine.run(call, work, () => void (call.isOver = true));
  }

  onStarted(event: unknown, context: unknown): void {
    const [session, { trace }] = [sessionOf(event), Object(context) as { trace?: { spanId?: string } }];
    if (!session || !isRecord(event)) return;
    this.#announced.set(event.callId, { session, spanId: trace?.spanId, startedAt: Date.now(), isSeen: false });
    if (this.#announced.size > MAX_OPEN_CALLS) this.#announced.delete(this.#announced.keys().next().value);
  }

  onEnded(event: unknown): void {
    const { callId, requestPayloadBytes, outcome } = Object(event) as Record<string, unknown>;
    const call = this.#announced.get(callId);
    if (!call) return;
    const endedAt = Date.now();
    call.bytes = requestPayloadBytes;
    for (const request of this.#waiting) this.#tie(request);
    this.#later(() => {
      this.#announced.delete(callId);
      // One that failed unseen was most likely stopped before it was sent.
      if (call.isSeen || outcome === "error") return;
      const input: RequestInput = { purpose: "turn", missing: UNSEEN };
      new Run(this.#spool).start("request", { ...input }, call.session, call.startedAt)({ output: {} }, endedAt);
    });
  }

  #take(request: Request): void {
    this.#waiting.add(request);
    if (!this.#tie(request)) this.#later(() => this.#giveUp(request));
  }

  /** By its trace. A tracing plugin changes that, and then a size that only one session's call has tells. */
  #tie(request: Request): boolean {
    const calls = [...this.#announced.values()];
    const alike = calls.filter(({ bytes, isSeen }) => !isSeen && bytes === request.body.bytes);
    const hasRival =
      alike.length > 1 ||
      [...this.#waiting].some((other) => other !== request && other.body.bytes === request.body.bytes);
    const call = calls.find(({ spanId }) => spanId && spanId === request.spanId) ?? (hasRival ? undefined : alike[0]);
    const session = call?.session ?? request.origin;
    if (!session) return false;
    const isRecorded = this.#record(request, session, call ? "turn" : "llm");
    if (call) call.isSeen ||= isRecorded;
    return true;
  }

  #giveUp(request: Request): void {
    if (this.#waiting.has(request) && this.#record(request, { sessionId: NO_SESSION }, "llm")) this.untied += 1;
  }

  #record(request: Request, session: SessionName, purpose: RequestInput["purpose"]): boolean {
    this.#waiting.delete(request);
    const [input, { startedAt, endedAt, status }] = [inputOf(request), request];
    if (!input) return false;
    const usage = this.#spool.quietly(() => countsIn(request));
    const end = new Run(this.#spool).start("request", { ...input, purpose, usage }, session, startedAt);
    end({ output: { status } }, endedAt);
    return true;
  }

  #later(work: () => void): void {
    setTimeout(() => this.#spool.quietly(work), TYING_MS).unref();
  }
}
