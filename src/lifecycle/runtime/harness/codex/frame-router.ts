import type { Frame } from "../../../domain/spans.ts";
import { plural } from "../../../support/basics.ts";
import { isRecord } from "../../../support/values.ts";

export type FrameTap = (frame: Frame) => void;

/** A late joiner is shown the handshake and what followed it, up to this many frames. */
const OPENING_FRAMES = 16;

export interface RpcMessage {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: unknown;
}

export function threadIdOf(payload: unknown): string | undefined {
  if (!isRecord(payload)) return undefined;
  const id = isRecord(payload.thread) ? payload.thread.id : payload.threadId;
  return typeof id === "string" ? id : undefined;
}

/** The threads that an item says were set to work. Their traffic belongs to the same session. */
function subagentsIn(params: unknown): string[] {
  const item = isRecord(params) && isRecord(params.item) ? params.item : {};
  return [item.agentThreadId, item.receiverThreadIds].flat().filter((id) => typeof id === "string");
}

/** A credential that is split across two deltas cannot be masked. The completed item has the whole text. */
function withoutDelta(message: RpcMessage): RpcMessage {
  const { params } = message;
  if (!isRecord(params) || typeof params.delta !== "string") return message;
  return { ...message, params: { ...params, delta: `[${plural(params.delta.length, "character")}]` } };
}

/** Sessions share a connection. This gives each its own traffic, and everyone what belongs to no thread. */
export class FrameRouter {
  readonly #taps = new Set<FrameTap>();
  readonly #opening: Frame[] = [];
  readonly #senders = new WeakMap<object, FrameTap>();
  readonly #threadOwners = new Map<string, FrameTap>();
  readonly #awaitingResponse = new Map<string, { method: string; tap?: FrameTap; sentAt: number }>();

  join(tap: FrameTap): void {
    this.#taps.add(tap);
    for (const frame of this.#opening) tap(frame);
  }

  /** Returns how many are left. */
  leave(tap: FrameTap): number {
    this.#taps.delete(tap);
    return this.#taps.size;
  }

  /** Marks the request that will carry these params as `tap`'s. */
  claim(params: object, tap: FrameTap): void {
    this.#senders.set(params, tap);
  }

  route(direction: "sent" | "received", message: RpcMessage): void {
    const { id, method, params, result, error } = message;
    if (method === undefined) {
      const key = `${direction === "sent" ? "received" : "sent"} ${id}`;
      const request = this.#awaitingResponse.get(key);
      this.#awaitingResponse.delete(key);
      const threadId = threadIdOf(result);
      if (threadId && request?.tap) this.#threadOwners.set(threadId, request.tap);
      const durationMs = request && performance.now() - request.sentAt;
      return this.#deliver(
        { direction, method: request?.method, body: message, durationMs, failed: Boolean(error) },
        request?.tap,
      );
    }
    const sender = isRecord(params) ? this.#senders.get(params) : undefined;
    const threadId = threadIdOf(params);
    const tap = sender ?? this.#threadOwners.get(threadId ?? "");
    if (tap) for (const subagent of subagentsIn(params)) this.#threadOwners.set(subagent, tap);
    if (id !== undefined) this.#awaitingResponse.set(`${direction} ${id}`, { method, tap, sentAt: performance.now() });
    this.#deliver({ direction, method, body: withoutDelta(message), failed: method === "error" }, tap);
  }

  broadcast(frame: Frame): void {
    if (this.#threadOwners.size === 0 && this.#opening.length < OPENING_FRAMES) this.#opening.push(frame);
    for (const tap of this.#taps) tap(frame);
  }

  #deliver(frame: Frame, tap: FrameTap | undefined): void {
    if (!tap) this.broadcast(frame);
    else if (this.#taps.has(tap)) tap(frame);
  }
}
