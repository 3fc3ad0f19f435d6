import type { Endpoint } from "../../domain/requests/endpoint.ts";
import type { Script } from "../../domain/settings/script.ts";
import { connectWorker, type WorkerHandle } from "../../support/rpc.ts";
import { siblingModule, startWorker } from "../../support/spawn.ts";
import type { Manner } from "./model.ts";
import type { OfflineModelServer } from "./server.ts";

/** A Responses server on loopback that stands in for a model. It starts on first use, in a worker. */
export class OfflineModel {
  #worker?: WorkerHandle<OfflineModelServer>;
  readonly #scripted = new Set<string>();
  readonly #addresses: Partial<Record<Manner, Promise<Endpoint>>> = {};

  address(manner: Manner): Promise<Endpoint> {
    return (this.#addresses[manner] ??= this.#server.listen(manner));
  }

  /** Replaces the script for the requests that carry this prompt-cache key. */
  async setScript(cacheKey: string, script: Script): Promise<void> {
    if (script.actions.length > 0) this.#scripted.add(cacheKey);
    else if (!this.#scripted.delete(cacheKey)) return;
    await this.#server.setScript(cacheKey, script);
  }

  async stop(): Promise<void> {
    await this.#worker?.stop();
  }

  get #server(): WorkerHandle<OfflineModelServer>["api"] {
    return (this.#worker ??= connectWorker(startWorker(siblingModule(import.meta.url, "server")))).api;
  }
}
