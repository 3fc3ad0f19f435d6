import type { OpenRequest } from "../../lifecycle/app/state.ts";
import { formatBytes } from "../../lifecycle/support/bytes.ts";
import {
  BEAT_MS,
  MAX_MESSAGE_BYTES,
  SOCKET_PATH,
  TOO_MANY_TABS,
  type FromServer,
  type FromTab,
} from "../../preload/socket.ts";
const RETRY_MS = 1000;
const LOST = "The connection to Turnscope is lost. The page goes on when it is back, so check the tunnel.";
const RESTARTED = "Turnscope was started again. Open the new address that it printed.";

export type Pushed = Exclude<FromServer, { type: "hello" | "beat" | "answer" }>;

interface Listeners {
  onPushed(message: Pushed): void;
  /** Why there is no connection or, once there is one again, nothing. */
  onTrouble(trouble?: string): void;
}

/** A tab's socket to the server. It is made again when it drops, and no call is lost with it. */
export class Connection {
  readonly #url: string;
  readonly #listeners: Listeners;
  readonly #unanswered = new Map<number, { text: string; resolve(reply: string): void }>();
  /** Only while the server has greeted it. */
  #socket?: WebSocket;
  #lastId = 0;
  #wasGreeted = false;

  constructor(open: OpenRequest, listeners: Listeners) {
    const tab = crypto.getRandomValues(new BigUint64Array(2)).join("");
    const query = new URLSearchParams({ tab, open: JSON.stringify(open) });
    this.#url = `${location.origin.replace(/^http/, "ws")}${SOCKET_PATH}?${query}`;
    this.#listeners = listeners;
    this.#connect();
  }

  call(method: string, request: unknown): Promise<string> {
    const id = (this.#lastId += 1);
    const text = JSON.stringify({ id, method, request } satisfies FromTab);
    if (new Blob([text]).size > MAX_MESSAGE_BYTES)
      return Promise.reject(
        new Error(`That is more than the ${formatBytes(MAX_MESSAGE_BYTES)} that can be sent at once`),
      );
    this.#socket?.send(text);
    return new Promise((resolve) => this.#unanswered.set(id, { text, resolve }));
  }

  #connect(): void {
    const socket = new WebSocket(this.#url);
    let silence: number | undefined;
    const lose = (reason?: string): void => {
      clearTimeout(silence);
      socket.onmessage = socket.onclose = null;
      socket.close();
      this.#socket = undefined;
      void this.#retry(reason);
    };
    const listen = (): void => {
      clearTimeout(silence);
      silence = window.setTimeout(lose, 4 * BEAT_MS);
    };
    socket.onmessage = ({ data }: MessageEvent<string>): void => {
      listen();
      this.#take(JSON.parse(data) as FromServer, socket);
    };
    socket.onclose = ({ code, reason }): void => lose(code === TOO_MANY_TABS ? reason : undefined);
    listen();
  }

  /** A socket does not say why it was refused, but a request does. */
  async #retry(reason = LOST): Promise<void> {
    this.#listeners.onTrouble(reason);
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      const response = await fetch("/", { method: "HEAD", signal: AbortSignal.timeout(BEAT_MS) }).catch(
        () => undefined,
      );
      if (response?.ok) return this.#connect();
      if (response?.status === 401) this.#listeners.onTrouble(RESTARTED);
    }
  }

  #take(message: FromServer, socket: WebSocket): void {
    if (message.type === "hello") {
      // The server has forgotten this tab, whose address says where it was.
      if (message.isNew && this.#wasGreeted) return location.reload();
      [this.#socket, this.#wasGreeted] = [socket, true];
      for (const { text } of this.#unanswered.values()) socket.send(text);
      this.#listeners.onTrouble();
    } else if (message.type === "answer") {
      this.#unanswered.get(message.id)?.resolve(message.reply);
      this.#unanswered.delete(message.id);
      socket.send(JSON.stringify({ received: message.id } satisfies FromTab));
    } else if (message.type !== "beat") this.#listeners.onPushed(message);
  }
}
