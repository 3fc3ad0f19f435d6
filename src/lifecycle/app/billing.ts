import type { UsageGrouping } from "../domain/calls.ts";
import { barsOf, type Bars } from "../workflows/usage/bars.ts";
import type { Scope } from "../workflows/usage/bill.ts";
import { rowsOf, type UsageRow } from "../workflows/usage/rows.ts";
import { Usage, type UsageSummary } from "../workflows/usage/usage.ts";

const LISTED_ROWS = 200;

export type BillPage = UsageSummary & Bars;

export type BillGrouping = UsageGrouping | "turn";

export interface BillRows {
  /** The first of them. */
  rows: UsageRow[];
  total: number;
}

export const billPageOf = (usage: Usage, scope: Scope): BillPage => ({
  ...usage.summaryOf(scope),
  ...barsOf(usage.bill, scope),
});

export function billRowsOf(usage: Usage, scope: Scope, by: Exclude<BillGrouping, "part">): BillRows {
  const all = rowsOf(usage.bill, scope, by);
  return { rows: (by === "day" ? all.toReversed() : all).slice(0, LISTED_ROWS), total: all.length };
}
