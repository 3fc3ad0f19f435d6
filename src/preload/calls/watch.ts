import { z } from "zod";
import type { WatchPage, WatchSummary } from "../../lifecycle/app/watching.ts";
import { PAUSABLE_STEPS } from "../../lifecycle/domain/settings/choices.ts";
import type { RecorderPlan } from "../../lifecycle/workflows/watch/installation.ts";
import { change, none } from "./shapes.ts";

const MAX_PAGE = 200;

export const watchRequests = {
  watchSummary: none,
  watchedSessions: z.object({ agent: z.string(), offset: z.int().min(0), limit: z.int().positive().max(MAX_PAGE) }),
  startWatching: z.object({ folder: z.string().min(1).optional() }),
  stopWatching: none,
  markWatchSeen: none,
  planRecorder: z.object({ action: z.enum(["install", "uninstall"]) }),
  changeRecorder: none,
  spentTrace: none,
  clearTrace: none,
  replayHere: z.object({ rootId: z.int(), change, breakpoint: z.enum(PAUSABLE_STEPS) }),
};

export interface WatchResponses {
  watchSummary: WatchSummary;
  /** Undefined while nothing is watched. */
  watchedSessions: WatchPage | undefined;
  planRecorder: RecorderPlan;
  spentTrace: { files: number; bytes: number };
}
