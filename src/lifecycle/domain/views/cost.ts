import { plural } from "../../support/basics.ts";
import { formatDollars } from "../pricing.ts";
import { bySeverity, type Severity } from "./blame.ts";
/** What a fault cost, in as many of these as are known. */
export interface Cost {
  /** At list price, where a subscription covers the calls. */
  dollars?: number;
  tokens?: number;
  turns?: number;
}

const UNITS = ["dollars", "tokens", "turns"] as const;

export function costOfAll(costs: Cost[]): Cost {
  const total: Cost = {};
  for (const cost of costs) for (const unit of UNITS) if (cost[unit]) total[unit] = (total[unit] ?? 0) + cost[unit];
  return total;
}

/** The dearest first. */
export const byCost = (a: Cost, b: Cost): number =>
  UNITS.reduce((order, unit) => order || (b[unit] ?? 0) - (a[unit] ?? 0), 0);

/** In the most telling of its units. */
export function describeHarm({ dollars, tokens, turns }: Cost): string {
  return dollars ? formatDollars(dollars) : tokens ? plural(Math.round(tokens), "token") : plural(turns ?? 0, "turn");
}

/** The worst first, and of equals the dearest. */
export const byHarm = (a: { severity: Severity; cost: Cost }, b: { severity: Severity; cost: Cost }): number =>
  bySeverity(a, b) || byCost(a.cost, b.cost);
