import { z } from "zod";
import type { HealthStatus } from "../../lifecycle/app/health.ts";
import { none } from "./shapes.ts";

const MAX_PAGE = 200;

const names = z.array(z.string()).optional();
const time = z.number().optional();

export const healthRequests = {
  health: z.object({
    rules: names,
    agents: names,
    since: time,
    until: time,
    offset: z.int().min(0),
    limit: z.int().positive().max(MAX_PAGE),
  }),
  scan: z.object({ search: z.string().trim().min(1).optional() }),
  cancelScan: none,
  /** With none, the usual ones. */
  setFolders: z.object({ folders: z.array(z.string().min(1)) }),
};

export interface HealthResponses {
  health: HealthStatus;
}
