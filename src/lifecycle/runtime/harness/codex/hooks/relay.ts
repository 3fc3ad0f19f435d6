import type { Server } from "node:http";
import { json } from "node:stream/consumers";
import { holdsToken, listenOnLoopback, newToken, portOf } from "../../../../support/loopback.ts";
import { wellFormedJson } from "../../../../support/values.ts";
import type { Launch } from "../launch.ts";
import { TOKEN_VARIABLE, type HookPayload } from "./wire.ts";

type HookListener = (payload: HookPayload) => Promise<object>;

/** Brings the calls of Codex's hook commands to the turn that is running on their thread. */
export class HookRelay {
  readonly #token = newToken();
  readonly #listeners = new Map<string, HookListener>();
  #server?: Promise<Server>;

  /** The same launch, with what its hook commands need to be let in. */
  admit(launch: Launch): Launch {
    return "url" in launch ? launch : { ...launch, env: { ...launch.env, [TOKEN_VARIABLE]: this.#token } };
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
