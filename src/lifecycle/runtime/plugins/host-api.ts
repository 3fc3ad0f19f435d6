import type { CompactResult } from "../../domain/engine/contract.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { head } from "../../support/basics.ts";
import { mask } from "../../support/secrets.ts";
import type { EngineHost } from "../engines/engine-host.ts";
import type { SessionStore } from "../store/store.ts";
import { authFor } from "./model-auth.ts";
import { MAX_LOG_CHARS, type HostApi, type Origin } from "./protocol.ts";

const MAX_LOGS_PER_SECOND = 1000;
const MAX_OPEN_REQUESTS = 64;

export interface HostApiServices {
  store: SessionStore;
  recorder: Recorder;
  engineHost: EngineHost;
  delegateCompaction(): Promise<CompactResult>;
}

/** Serves one plugin, filing what it asks for under the step that caused it. */
export function createHostApi(pluginId: string, services: HostApiServices): { api: HostApi; isServing(): boolean } {
  const { store, recorder, engineHost } = services;
  let open = 0;
  let logs = { second: 0, count: 0 };

  async function serving<T>({ origin }: Origin, work: () => Promise<T>): Promise<T> {
    if (open >= MAX_OPEN_REQUESTS)
      throw new Error(`A plugin may have at most ${MAX_OPEN_REQUESTS} host calls open at once`);
    open += 1;
    return recorder.under(origin, work).finally(() => (open -= 1));
  }

  const api: HostApi = {
    log({ origin, entry }) {
      const second = Math.floor(Date.now() / 1000);
      logs = { second, count: logs.second === second ? logs.count + 1 : 1 };
      if (logs.count > MAX_LOGS_PER_SECOND + 1) return;
      const flooded = `More than ${MAX_LOGS_PER_SECOND} log lines in a second; the rest of them are not recorded`;
      const message = logs.count > MAX_LOGS_PER_SECOND ? flooded : head(mask(entry.message), MAX_LOG_CHARS);
      recorder.under(origin, () => recorder.log({ ...entry, message, source: pluginId }));
    },
    complete: (call) => serving(call, () => engineHost.complete(call.request, { kind: call.via, pluginId })),
    resolveAuth: ({ provider }) => authFor(store.setup, pluginId, provider.trim().toLowerCase()),
    readTranscript: (call) => serving(call, () => engineHost.readTranscript(call.target)),
    readTranscriptDelta: (call) => serving(call, () => engineHost.readTranscriptDelta(call.request)),
    rewriteTranscript: (call) => serving(call, () => engineHost.rewriteTranscript(call.request)),
    delegateCompaction: (call) => serving(call, () => services.delegateCompaction()),
  };
  return { api, isServing: () => open > 0 };
}
