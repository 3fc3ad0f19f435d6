import { formatCount, plural } from "../support/basics.ts";
import { COST_SOURCES, type Call, type CostSource } from "./calls.ts";
import { formatDollars } from "./pricing.ts";

/** Some calls, added up. */
export interface Totals {
  requests: number;
  /** The cached ones included. */
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
  /** In dollars. Null where none are known to have been paid. */
  cost: number | null;
  /** What the calls that a subscription covers would have cost. */
  listCost: number | null;
  /** Where the dollars are from. */
  pricedBy: CostSource[];
  /** The requests that the dollars leave out, and those that the tokens do. */
  unpriced: number;
  uncounted: number;
}

export type Countable = Pick<Call, "usage" | "isCovered"> & { cost?: { dollars: number; from: CostSource } };

export const noTotals = (): Totals => ({
  requests: 0,
  inputTokens: 0,
  cachedTokens: 0,
  cacheWriteTokens: 0,
  outputTokens: 0,
  cost: null,
  listCost: null,
  pricedBy: [],
  unpriced: 0,
  uncounted: 0,
});

export function addCall(totals: Totals, { usage, cost, isCovered }: Countable): Totals {
  totals.requests += 1;
  if (usage === "incomplete") totals.uncounted += 1;
  else {
    totals.inputTokens += usage.input + usage.cacheRead + usage.cacheWrite;
    totals.cachedTokens += usage.cacheRead;
    totals.cacheWriteTokens += usage.cacheWrite;
    totals.outputTokens += usage.output;
  }
  if (!cost) totals.unpriced += 1;
  else if (isCovered) totals.listCost = (totals.listCost ?? 0) + cost.dollars;
  else totals.cost = (totals.cost ?? 0) + cost.dollars;
  if (cost && !totals.pricedBy.includes(cost.from)) totals.pricedBy.push(cost.from);
  return totals;
}

export const totalsOf = (calls: readonly Countable[]): Totals => calls.reduce(addCall, noTotals());

/** Paid or covered. It orders rows, and sizes bars. */
export const worthOf = ({ cost, listCost }: Pick<Totals, "cost" | "listCost">): number => (cost ?? 0) + (listCost ?? 0);

/** Such as "$4.13", "at least $4.13" or "$0.50 at list price". */
export function describeCost({
  cost,
  listCost,
  unpriced = 0,
}: Pick<Totals, "cost" | "listCost"> & Partial<Totals>): string {
  const amounts = [
    ...(cost === null ? [] : [formatDollars(cost)]),
    ...(listCost === null ? [] : [`${formatDollars(listCost)} at list price`]),
  ];
  return amounts.length === 0 ? "no price" : `${unpriced > 0 ? "at least " : ""}${amounts.join(" + ")}`;
}

export function describeTokens({ requests, inputTokens, cachedTokens, outputTokens }: Totals): string {
  const cached = inputTokens > 0 ? ` (${Math.round((100 * cachedTokens) / inputTokens)}% cached)` : "";
  return `${plural(requests, "request")}, ${formatCount(inputTokens)} tokens in${cached} and ${formatCount(outputTokens)} out`;
}

/** A sentence on what the dollars rest on. */
export function groundsOf({ pricedBy, listCost }: Totals): string | undefined {
  const sources = Object.entries(COST_SOURCES).flatMap(([id, words]) =>
    pricedBy.includes(id as CostSource) ? words : [],
  );
  const covered = listCost === null ? "" : " No dollars were paid for what is at list price.";
  return sources.length > 0 ? `Costs are ${sources.join(", or else ")}.${covered}` : undefined;
}

type Priced = Pick<Totals, "cost" | "listCost" | "inputTokens">;
export const dearestFirst = (a: Priced, b: Priced): number => worthOf(b) - worthOf(a) || b.inputTokens - a.inputTokens;
