import { z } from "zod";
import type { SessionListing } from "../../lifecycle/host.ts";
import type { PluginSource } from "../../lifecycle/plugins/source.ts";
import type { Breakpoint } from "../../lifecycle/session/choices.ts";
import type { SessionStatus } from "../../lifecycle/session/session.ts";
import { none, ofSession } from "./shapes.ts";

export const sessionRequests = {
  desk: none,
  newSession: z.object({ from: z.enum(["nothing", "file", "demo"]) }),
  selectSession: ofSession,
  deleteSession: ofSession,
  saveScenario: ofSession,
};

export interface DeskState {
  sessions: SessionListing[];
  /** The session on show. */
  current?: SessionStatus;
  /** Why there is none, or why the launch did not open what it was asked to. */
  problem?: string;
  breakpoints: Breakpoint[];
  /** A plugin that waits for the user's consent. */
  untrusted?: PluginSource;
  comparing?: { label: string; done: number; total: number };
}

export interface SessionResponses {
  desk: DeskState;
}
