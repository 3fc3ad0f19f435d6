import type { MessageConnection } from "vscode-jsonrpc/node";
import { versionIn } from "../../../domain/codex/version.ts";
import { TIMED_OUT, within } from "../../../support/async.ts";
import { connectionOver } from "../../../support/channel.ts";
import { VERSION } from "../../../support/installation.ts";
import { nestsTooDeeply, TOO_DEEP } from "../../../support/nesting.ts";
import { parseRecord, wellFormedJson } from "../../../support/values.ts";
import { FrameRouter, threadIdOf, type FrameTap } from "./frame-router.ts";
import type { Launch } from "./launch.ts";
import {
  REFUSALS,
  type CodexAnswer,
  type CodexRequest,
  type Method,
  type Notification,
  type Params,
  type Result,
} from "./protocol.ts";
import { RepeatedCounts } from "./repeated-counts.ts";
import { Traces } from "./traces.ts";
import { openTransport, type Transport } from "./transport.ts";

/** Every call that we make is answered at once; the long work is reported by notifications. */
const CALL_TIMEOUT_MS = 60_000;

export interface ThreadListener {
  onNotification(notification: Notification): void;
  /** No answer refuses. */
  onRequest?(request: CodexRequest): Promise<CodexAnswer | undefined>;
}

/** A JSON-RPC connection to one app-server. Once closed, it stays closed. */
export class CodexConnection {
  readonly frames = new FrameRouter();
  readonly transport: Transport;
  readonly traces: Traces;
  /** Known once any call has been answered. */
  version?: string;
  readonly #closed: Promise<void>;
  readonly #closeListeners = new Set<(cause: string) => void>();
  readonly #rpc: MessageConnection;
  readonly #ready: Promise<void>;
  readonly #listeners = new Map<string | undefined, ThreadListener>();
  readonly #unheardTurnListeners = new Set<() => void>();
  #closeCause?: string;

  constructor(launch: Launch) {
    // vscode-jsonrpc's own reader and writer want Content-Length framing, which Codex does not use.
    const { connection, deliver } = connectionOver((message) => {
      this.frames.route("sent", message as object);
      // Codex cannot parse half a surrogate pair, and then never answers.
      this.transport.send(wellFormedJson(message));
    });
    this.transport = openTransport(launch, {
      onStderr: (body) => this.frames.broadcast({ direction: "stderr", body }),
      onMessage: (json) => {
        if (nestsTooDeeply(json)) return void this.close(`Codex sent a message that is ${TOO_DEEP}`, "now");
        const message = parseRecord(json);
        if (!message) return this.frames.broadcast({ direction: "received", body: json, failed: true });
        this.frames.route("received", message);
        const isRequest = "id" in message && "method" in message;
        if (isRequest && "url" in launch && launch.shared && !this.#listeners.has(threadIdOf(message.params))) return;
        deliver({ jsonrpc: "2.0", ...message });
      },
    });
    this.traces = new Traces(this.transport);
    this.frames.broadcast({ direction: "process", body: `Connecting to ${this.transport.description}` });

    this.#rpc = connection;
    const counts = new RepeatedCounts();
    this.#rpc.onNotification((method, params) => {
      const notification = { method, params } as Notification;
      if (counts.isRepeat(notification)) return;
      const threadId = threadIdOf(params);
      const listener = this.#listeners.get(threadId);
      if (method === "thread/closed") void this.traces.removeReleased(threadId);
      if (method === "turn/completed" && !listener) for (const tell of this.#unheardTurnListeners) tell();
      listener?.onNotification(notification);
    });
    for (const [method, refusal] of Object.entries(REFUSALS)) {
      this.#rpc.onRequest<CodexAnswer, never>(method, async (params: CodexRequest["params"]): Promise<CodexAnswer> => {
        const listener = this.#listeners.get(params.threadId);
        return (await listener?.onRequest?.({ method, params } as CodexRequest)) ?? refusal;
      });
    }
    this.#rpc.listen();

    this.#closed = this.transport.closed.then((cause) => {
      const expected = this.#closeCause !== undefined;
      this.#closeCause ??= cause;
      this.frames.broadcast({ direction: "process", body: this.#closeCause, failed: !expected });
      // Calls in flight would otherwise wait for ever.
      this.#rpc.dispose();
      for (const listener of this.#closeListeners) listener(this.#closeCause);
    });
    this.#ready = this.#handshake();
    // Each call reports a failed handshake; this only keeps it from counting as unhandled.
    this.#ready.catch(() => this.close("Codex did not complete the handshake", "now"));
  }

  get isOpen(): boolean {
    return this.#closeCause === undefined;
  }

  async call<M extends Method>(method: M, params: Params<M>, tap: FrameTap): Promise<Result<M>> {
    await this.#ready;
    const own: object = Object.assign({}, params);
    this.frames.claim(own, tap);
    return this.#request(method, own);
  }

  /** Hears one thread or, given no id, what belongs to none. */
  listen(threadId: string | undefined, listener: ThreadListener): Disposable {
    this.#listeners.set(threadId, listener);
    return { [Symbol.dispose]: () => void this.#listeners.delete(threadId) };
  }

  onClose(listener: (cause: string) => void): Disposable {
    this.#closeListeners.add(listener);
    return { [Symbol.dispose]: () => void this.#closeListeners.delete(listener) };
  }

  /** Hears of the end of each turn that nobody listens to, which is how a sub-agent's ends. */
  onUnheardTurnEnd(listener: () => void): Disposable {
    this.#unheardTurnListeners.add(listener);
    return { [Symbol.dispose]: () => void this.#unheardTurnListeners.delete(listener) };
  }

  /** Everything still running on the connection fails with `cause`. */
  async close(cause: string, when: "now" | "gracefully"): Promise<void> {
    this.#closeCause ??= cause;
    await this.transport.close(when);
    await this.#closed;
  }

  async #handshake(): Promise<void> {
    const params: Params<"initialize"> = {
      clientInfo: { name: "turnscope", title: "Turnscope", version: VERSION },
      capabilities: { experimentalApi: true, requestAttestation: false },
    };
    this.version = versionIn((await this.#request<Result<"initialize">>("initialize", params)).userAgent);
    await this.#rpc.sendNotification("initialized", {});
  }

  async #request<T>(method: string, params: object): Promise<T> {
    try {
      const result = await within(CALL_TIMEOUT_MS, this.#rpc.sendRequest<T>(method, params));
      if (result !== TIMED_OUT) return result;
      await this.close(`Codex did not answer ${method} within ${CALL_TIMEOUT_MS / 1000} s`, "now");
    } catch (error) {
      if (this.isOpen) throw error;
    }
    throw new Error(this.#closeCause);
  }
}
