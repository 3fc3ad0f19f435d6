import type { Finding } from "../../analysis/findings/finding.ts";
import { serveParent } from "../../support/rpc.ts";
import type { SessionName } from "./session-watch.ts";
import { Watcher } from "./watcher.ts";

// The window's watch, on a thread of its own. The other side paces it.

export interface Found {
  session: SessionName;
  finding: Finding;
}

const stopping = new AbortController();
const found: Found[] = [];
let watcher: Watcher | undefined;

const api = {
  start(stateDir: string, home: string): void {
    watcher = new Watcher(stateDir, { home, signal: stopping.signal }, { onFinding: (each) => found.push(each) });
  },
  poll: async (): Promise<{ hasChanged: boolean; found: Found[]; problems: string[]; running: string[] }> => ({
    hasChanged: (await watcher?.poll()) ?? false,
    found: found.splice(0),
    problems: watcher?.problems ?? [],
    running: watcher?.rows.flatMap(({ isRunning, sessionId }) => (isRunning ? sessionId : [])) ?? [],
  }),
  interrupt: (): void => stopping.abort(),
  close: async (): Promise<void> => watcher?.[Symbol.asyncDispose](),
};
export type WatchWorker = typeof api;

serveParent(api);
