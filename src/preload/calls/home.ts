import { z } from "zod";
import type { BillPage, BillRows } from "../../lifecycle/app/billing.ts";
import type { HomeStatus } from "../../lifecycle/app/home.ts";
import type { ScannedPage } from "../../lifecycle/app/scanned.ts";
import type { WatchSummary } from "../../lifecycle/app/watching.ts";
import type { Parts } from "../../lifecycle/workflows/usage/usage.ts";
import type { RecorderPlan } from "../../lifecycle/workflows/watch/installation.ts";
import { none } from "./shapes.ts";
const MAX_ROWS = 200;

const time = z.number().optional();
/** `readAt` tells apart the same question about two readings. */
const scope = z.object({ since: time, until: time, agents: z.array(z.string()).optional(), readAt: time });

export const homeRequests = {
  home: none,
  readHome: z.object({ search: z.string().trim().min(1).optional() }),
  catchUp: none,
  cancelReading: none,
  /** With none, the usual ones. */
  setFolders: z.object({ folders: z.array(z.string().min(1)) }),
  scannedSessions: scope.extend({
    rules: z.array(z.string()),
    order: z.enum(["worst", "newest", "dearest"]),
    offset: z.int().min(0),
    limit: z.int().positive().max(MAX_ROWS),
  }),
  bill: scope,
  billRows: scope.extend({ by: z.enum(["day", "agent", "session", "model", "kind", "turn"]) }),
  billParts: scope,

  watchSummary: none,
  startWatching: none,
  stopWatching: none,
  markWatchSeen: none,
  planRecorder: z.object({ action: z.enum(["install", "uninstall"]) }),
  changeRecorder: none,
  spentTrace: none,
  clearTrace: none,
};

export interface HomeResponses {
  home: HomeStatus;
  /** These two are undefined until the folders have been read. */
  scannedSessions: ScannedPage | undefined;
  bill: BillPage | undefined;
  billRows: BillRows;
  billParts: Parts;
  watchSummary: WatchSummary;
  planRecorder: RecorderPlan;
  spentTrace: { files: number; bytes: number };
}
