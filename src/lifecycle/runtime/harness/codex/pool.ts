import { isDeepStrictEqual } from "node:util";
import { digest } from "../../../support/values.ts";
import { CodexConnection } from "./connection.ts";
import type { FrameTap } from "./frame-router.ts";
import { HookRelay } from "./hooks/relay.ts";
import type { Launch } from "./launch.ts";
import type { Method, Params, Result } from "./protocol.ts";

/** One user's hold on a shared connection. The last release closes it. */
export interface Lease {
  readonly connection: CodexConnection;
  /** Whether this is a live connection to a server that was launched so. */
  serves(launch: Launch): boolean;
  call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>>;
  release(): Promise<void>;
}

/** Shares one app-server among all who would launch it alike, and replaces one that has closed. */
export class CodexPool {
  readonly relay = new HookRelay();
  readonly #connections = new Map<string, CodexConnection>();
  readonly #launches = new WeakMap<CodexConnection, Launch>();
  readonly #inBackground: boolean;

  constructor({ inBackground = false } = {}) {
    this.#inBackground = inBackground;
  }

  /** How each app-server that is running now was launched. */
  get running(): Launch[] {
    return [...this.#connections.values()].flatMap((each) => (each.isOpen && this.#launches.get(each)) || []);
  }

  lease(launch: Launch, tap: FrameTap): Lease {
    const key = digest(launch);
    const known = this.#connections.get(key);
    const connection = known?.isOpen ? known : this.#connect(launch);
    this.#connections.set(key, connection);
    this.#launches.set(connection, launch);
    const ownTap: FrameTap = (frame) => tap(frame);
    connection.frames.join(ownTap);

    return {
      connection,
      serves: (wanted) => connection.isOpen && isDeepStrictEqual(wanted, launch),
      call: (method, params) => connection.call(method, params, ownTap),
      release: async () => {
        if (connection.frames.leave(ownTap) > 0) return;
        if (this.#connections.get(key) === connection) this.#connections.delete(key);
        await connection.close("The connection was closed", "gracefully");
        await connection.transport.removeTraces();
      },
    };
  }

  /** Ends the connections that someone still holds, such as a sign-in that was never finished. */
  async close(): Promise<void> {
    await Promise.all(
      [...this.#connections.values()].map((connection) => connection.close("Turnscope is closing", "gracefully")),
    );
    await this.relay.close();
  }

  #connect(launch: Launch): CodexConnection {
    if ("url" in launch) return new CodexConnection(launch);
    const env = { ...launch.env, ...this.relay.environment };
    return new CodexConnection({ ...launch, env, inBackground: this.#inBackground });
  }
}
