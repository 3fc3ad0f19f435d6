import { z } from "zod";
import type { ShownFile } from "../../lifecycle/analysis/worker/open-files.ts";
import { layoutShape } from "../../lifecycle/app/preferences.ts";
import type { Breakpoint } from "../../lifecycle/domain/settings/choices.ts";
import type { FileRequest } from "../../lifecycle/formats/index/status.ts";
import type { PluginSource } from "../../lifecycle/formats/plugin/source.ts";
import type { DiskUsage } from "../../lifecycle/runtime/session/manager.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import type { SessionListing } from "../../lifecycle/runtime/store/store.ts";
import { none, ofSession } from "./shapes.ts";

export const sessionRequests = {
  desk: none,
  newSession: z.object({ from: z.enum(["nothing", "demo"]) }),
  selectSession: ofSession,
  deleteSession: ofSession,
  saveScenario: ofSession,
  diskUsage: none,
  dismissProblem: none,
  keepLayout: z.object({ name: z.string(), layout: layoutShape }),
};

export interface DeskState {
  sessions: SessionListing[];
  /** The session on show. */
  current?: SessionStatus;
  /** Present when what is on show is a file, in which nothing can run. */
  file?: ShownFile;
  /** The name of a file that is not ready to be shown yet. */
  opening?: string;
  recentFiles: (FileRequest & { title: string })[];
  layouts: Record<string, z.infer<typeof layoutShape>>;
  /** Why the launch or the menu did not open what it was asked to. */
  problem?: string;
  breakpoints: Breakpoint[];
  /** A plugin that waits for the user's consent. */
  untrusted?: PluginSource;
  comparing?: { label: string; done: number; total: number };
}

export interface SessionResponses {
  desk: DeskState;
  diskUsage: DiskUsage;
}
