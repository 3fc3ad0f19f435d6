import type { Finding } from "../../analysis/findings/finding.ts";
import { withRunsGrouped, type Grouped } from "../../domain/turn/cron-runs.ts";
import { serveParent } from "../../support/rpc.ts";
import type { SessionName, SessionRow } from "./session-watch.ts";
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
  poll: async (): Promise<{ hasChanged: boolean; found: Found[]; problems: string[] }> => ({
    hasChanged: (await watcher?.poll()) ?? false,
    found: found.splice(0),
    problems: watcher?.problems ?? [],
  }),
  page({ agent, offset, limit }: { agent: string; offset: number; limit: number }): {
    total: number;
    rows: Grouped<SessionRow>[];
    agents: string[];
  } {
    const all = watcher?.rows ?? [];
    const rows = withRunsGrouped(
      all.filter((row) => agent === "" || row.agent === agent),
      ({ read, problem, isRunning }) => isRunning || problem !== undefined || Boolean(read?.findings.length),
    );
    return {
      total: rows.length,
      rows: rows.slice(offset, offset + limit),
      agents: [...new Set(all.map((row) => row.agent))],
    };
  },
  interrupt: (): void => stopping.abort(),
  close: async (): Promise<void> => watcher?.[Symbol.asyncDispose](),
};
export type WatchWorker = typeof api;

serveParent(api);
