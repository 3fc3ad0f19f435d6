import { z } from "zod";
import { layoutShape } from "../../lifecycle/app/preferences.ts";
import type { ApplicationState } from "../../lifecycle/app/state.ts";
import type { DiskUsage } from "../../lifecycle/runtime/session/manager.ts";
import { none, ofSession } from "./shapes.ts";

export const sessionRequests = {
  state: none,
  newSession: z.object({ from: z.enum(["nothing", "demo"]) }),
  selectSession: ofSession,
  deleteSession: ofSession,
  saveScenario: ofSession,
  diskUsage: none,
  dismissProblem: none,
  keepLayout: z.object({ name: z.string(), layout: layoutShape }),
};

export interface SessionResponses {
  state: ApplicationState;
  diskUsage: DiskUsage;
}
