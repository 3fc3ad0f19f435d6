import { join } from "node:path";
import type { WebSocket } from "ws";
import { z } from "zod";
import { answering, changeNotifier, type Answer } from "../handlers/answering.ts";
import type { FrontEnd } from "../handlers/front-end.ts";
import { createHandlers } from "../handlers/index.ts";
import { Application } from "../lifecycle/app/application.ts";
import { Page } from "../lifecycle/app/page.ts";
import type { OpenRequest } from "../lifecycle/app/state.ts";
import { InputError } from "../lifecycle/support/errors.ts";
import { parseRecord } from "../lifecycle/support/values.ts";
import { BEAT_MS, type FromServer, type FromTab } from "../preload/socket.ts";
import { Downloads } from "./downloads.ts";

/** A laptop may sleep for longer. Its tab then starts again from its address. */
const WAITS_MS = 30 * 60_000;
/** The code with which a browser closes the socket of a page that is closed or reloaded. */
const GOING_AWAY = 1001;
const MAX_UNRECEIVED = 1000;

const messageShape = z.union([
  z.object({ id: z.int(), method: z.string(), request: z.unknown().optional() }),
  z.object({ received: z.int() }),
]) satisfies z.ZodType<FromTab>;

/** One tab of a browser, with its own page. It outlasts a connection that drops. */
export class Tab {
  readonly #page: Page;
  readonly #answer: Answer;
  readonly #onEnd: () => void;
  readonly #unreceived = new Map<number, Promise<string>>();
  #socket?: WebSocket;
  #ending?: NodeJS.Timeout;
  #isNew = true;

  constructor(app: Application, open: OpenRequest, { downloads, onEnd }: { downloads: Downloads; onEnd(): void }) {
    const frontEnd: FrontEnd = {
      save: async (name, write) => {
        const { result, id } = await downloads.offer(name, write);
        this.#send({ type: "download", url: `/downloads/${id}` });
        return result;
      },
      openSignIn() {
        const command = `CODEX_HOME=${join(app.manager.home, "codex")} codex login --device-auth`;
        throw new InputError(`That sign-in needs a browser on the server itself. Run this there instead: ${command}`);
      },
    };
    this.#page = new Page(app, {
      onChange: changeNotifier((notices) => this.#send({ type: "changed", notices })),
      notify: (notice) => this.#send({ type: "notice", notice }),
    });
    this.#answer = answering(createHandlers(this.#page, frontEnd));
    this.#onEnd = onEnd;
    void this.#page.launch(open);
  }

  get isConnected(): boolean {
    return this.#socket !== undefined;
  }

  /** Takes the place of an earlier socket, which may not have been seen to die yet. */
  connect(socket: WebSocket): void {
    const earlier = this.#socket;
    this.#socket = socket;
    earlier?.terminate();
    clearTimeout(this.#ending);
    let heardAt = Date.now();
    const beating = setInterval(() => {
      if (Date.now() - heardAt > 15 * BEAT_MS) return socket.terminate();
      socket.ping();
      this.#send({ type: "beat" });
    }, BEAT_MS);
    socket.on("pong", () => (heardAt = Date.now()));
    socket.on("message", (data: Buffer) => void this.#take(socket, data.toString()));
    socket.on("close", (code) => {
      clearInterval(beating);
      if (this.#socket !== socket) return;
      this.#socket = undefined;
      this.#ending = setTimeout(() => void this.end(), code === GOING_AWAY ? 0 : WAITS_MS).unref();
    });
    this.#send({ type: "hello", isNew: this.#isNew });
    this.#isNew = false;
  }

  async end(): Promise<void> {
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.terminate();
    clearTimeout(this.#ending);
    this.#onEnd();
    await this.#page.close().catch(() => undefined);
  }

  async #take(socket: WebSocket, text: string): Promise<void> {
    const message = messageShape.safeParse(parseRecord(text)).data;
    if (!message || this.#unreceived.size > MAX_UNRECEIVED) return this.end();
    if ("received" in message) return void this.#unreceived.delete(message.received);
    const { id, method, request } = message;
    const replying = this.#unreceived.get(id) ?? this.#answer(method, request);
    this.#unreceived.set(id, replying);
    this.#send({ type: "answer", id, reply: await replying }, socket);
  }

  #send(message: FromServer, socket = this.#socket): void {
    socket?.send(JSON.stringify(message));
  }
}
