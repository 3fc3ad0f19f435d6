import { z } from "zod";
import type { DiskUsage } from "../../lifecycle/host.ts";
import type { FileRequest } from "../../lifecycle/importers/formats.ts";
import type { ShownFile } from "../../lifecycle/importers/open-files.ts";
import type { PluginSource } from "../../lifecycle/plugins/source.ts";
import type { Breakpoint } from "../../lifecycle/session/choices.ts";
import type { SessionStatus } from "../../lifecycle/session/session.ts";
import type { SessionListing } from "../../lifecycle/session/store.ts";
import { layoutShape } from "../../lifecycle/workbench/preferences.ts";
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
