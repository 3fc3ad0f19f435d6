import { z } from "zod";
import type { BillingStatus, BillPage, BillRows } from "../../lifecycle/app/billing.ts";
import type { Parts } from "../../lifecycle/workflows/usage/usage.ts";
import { none } from "./shapes.ts";

const time = z.number().optional();
/** `readAt` tells apart the same question about two readings. */
const scope = z.object({ since: time, until: time, agents: z.array(z.string()).optional(), readAt: time });

export const billingRequests = {
  billing: none,
  readBill: none,
  bill: scope,
  billRows: scope.extend({ by: z.enum(["day", "agent", "session", "model", "kind", "turn"]) }),
  billParts: scope,
};

export interface BillingResponses {
  billing: BillingStatus;
  bill: BillPage | undefined;
  billRows: BillRows;
  billParts: Parts;
}
