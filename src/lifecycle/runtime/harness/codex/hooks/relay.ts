import type { Server } from "node:http";
import { json } from "node:stream/consumers";
import { holdsToken, listenOnLoopback, newToken, portOf } from "../../../../support/loopback.ts";
import { wellFormedJson } from "../../../../support/values.ts";
import { TOKEN_VARIABLE, type HookPayload } from "./wire.ts";

type HookListener = (payload: HookPayload) => Promise<object>;

/** Brings the calls of Codex's hook commands to the turn that is running on their thread. */
export class HookRelay {
  readonly #token = newToken();
  readonly #listeners = new Map<string, HookListener>();
  #server?: Promise<Server>;

  /** What a hook command needs in its environment to be let in. */
  get environment(): Record<string, string> {
    return { [TOKEN_VARIABLE]: this.#token };
  }

  /** Nothing listens until a thread has a hook. */
  async port(): Promise<number> {
    this.#server ??= listenOnLoopback(async (request, response) => {
      if (!holdsToken(request.headers.authorization, this.#token)) return void response.writeHead(401).end();
      const payload = (await json(request)) as HookPayload;
      const listener = this.#listeners.get(payload.session_id);
      if (listener) response.end(wellFormedJson(await listener(payload)));
      else response.writeHead(404).end();
    });
    return portOf(await this.#server);
  }

  listen(threadId: string, listener: HookListener): Disposable {
    this.#listeners.set(threadId, listener);
    return { [Symbol.dispose]: () => void this.#listeners.delete(threadId) };
  }

  async close(): Promise<void> {
    (await this.#server)?.close().closeAllConnections();
  }
}
