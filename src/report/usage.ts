import type { DearResult, PartRow } from "../lifecycle/analysis/purchases/purchases.ts";
import { formatDollars } from "../lifecycle/domain/pricing.ts";
import { describeCost, worthOf, type Totals } from "../lifecycle/domain/totals.ts";
import { formatCount, formatShare, plural, sum } from "../lifecycle/support/basics.ts";
import type { Change, Rate } from "../lifecycle/workflows/usage/changes.ts";

// How the terminal and the window both word a bill.

type Row = Pick<Totals, "requests" | "inputTokens" | "cachedTokens" | "outputTokens" | "cost" | "listCost">;

export const USAGE_HEADINGS = ["Requests", "Input", "Cached", "Output", "Cost", "Share"];

/** Of the dollars or, where there are none, of the tokens. */
export function shareOf(row: Row, totals: Totals): number {
  const amount = (of: Row): number => (worthOf(totals) > 0 ? worthOf(of) : of.inputTokens + of.outputTokens);
  return amount(row) / (amount(totals) || 1);
}

export const cellsOf = (row: Row, totals: Totals): string[] => [
  formatCount(row.requests),
  formatCount(row.inputTokens),
  row.inputTokens > 0 ? formatShare(row.cachedTokens / row.inputTokens) : "",
  formatCount(row.outputTokens),
  describeCost(row),
  formatShare(shareOf(row, totals)),
];

export const labelOfPart = ({ key, isUnused }: PartRow): string => (isUnused ? `${key} (never called)` : key);

export function describeUnusedTools(rows: PartRow[]): string | undefined {
  const unused = rows.filter(({ isUnused }) => isUnused);
  if (unused.length === 0) return undefined;
  const tokens = sum(unused, ({ inputTokens }) => inputTokens) / Math.max(...unused.map(({ requests }) => requests));
  const total = (field: "cost" | "listCost"): number | null =>
    unused[0]?.[field] === null ? null : sum(unused, (row) => row[field] ?? 0);
  const cost =
    worthOf(unused[0] as PartRow) > 0
      ? `, for ${describeCost({ cost: total("cost"), listCost: total("listCost") })}`
      : "";
  return `The ${plural(unused.length, "tool")} that nothing called took about ${formatCount(tokens)} tokens of each request that offered them${cost}.`;
}

export function describeResult(result: Omit<DearResult, "at" | "rootId">): string {
  const { tokens, requests, cost, listCost } = result;
  const paid = worthOf(result) > 0 ? `, for ${describeCost({ cost: cost || null, listCost: listCost || null })}` : "";
  return `${formatCount(tokens)} tokens, sent ${plural(requests, "time")}${paid}`;
}

function describeRate({ turns, costPerTurn, inputTokensPerTurn }: Rate): string {
  const each = costPerTurn === null ? plural(inputTokensPerTurn ?? 0, "token") : formatDollars(costPerTurn);
  return `${each} a turn over ${plural(turns, "turn")}`;
}

export const describeEffect = ({ before, after }: Pick<Change, "before" | "after">): string =>
  `Before: ${describeRate(before)}. After: ${after.turns > 0 ? describeRate(after) : "no turn yet"}.`;
