import { formatCount, sum } from "../support/basics.ts";
import type { Usage } from "./engine/contract.ts";

// Nothing here needs Node, so that the window can use it too.

const MILLION = 1_000_000;
export const TOKEN_KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

/** A number for each kind of token. */
export type Amounts = Record<(typeof TOKEN_KINDS)[number], number>;
export type Tokens = Omit<Usage, "total">;

/** As OpenClaw writes a model's `cost`, in US dollars for a million tokens. A tier's range is of a request's input. */
export interface Prices extends Amounts {
  tieredPricing?: (Amounts & { range: [from: number, ...to: (number | null)[]] })[];
}

/** What a config says about paying for its models. */
export interface PriceList {
  providers: Record<string, { models?: { id: string; cost?: Prices }[] }>;
  /** The providers that are reached only by a sign-in. */
  signIns?: string[];
}

/** Without a price, a cached token counts as this share of any other. */
export const CACHED_WEIGHT = 0.1;
/** Of the price of input, for a write to the cache that lasts an hour. */
const LONG_WRITE_FACTOR = 2;

/** What a cost is counted in, and on what grounds. */
export type Pricing =
  | { unit: "tokens" }
  | { unit: "usd"; prices: Prices; model: string; from: "usage" | "config" | "catalog" };
export const UNPRICED: Pricing = { unit: "tokens" };

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function totalOf(calls: readonly Partial<Tokens>[]): Tokens {
  return Object.fromEntries(TOKEN_KINDS.map((kind) => [kind, sum(calls, (call) => call[kind] ?? 0)])) as Tokens;
}

export const allOf = ({ input, output, cacheRead, cacheWrite }: Amounts): number =>
  input + output + cacheRead + cacheWrite;

/** A cache that has no price of its own is charged as input. */
function dollarsAt(rates: Amounts, { input, output, cacheRead, cacheWrite, cacheWrite1h = 0 }: Tokens): Amounts {
  const long = Math.min(cacheWrite, cacheWrite1h);
  const written = (cacheWrite - long) * (rates.cacheWrite || rates.input) + long * rates.input * LONG_WRITE_FACTOR;
  return {
    input: (input * rates.input) / MILLION,
    output: (output * rates.output) / MILLION,
    cacheRead: (cacheRead * (rates.cacheRead || rates.input)) / MILLION,
    cacheWrite: written / MILLION,
  };
}

/** Of one call, whose input chooses the tier for all its tokens. */
export function dollarsOfCall(tokens: Tokens, prices: Prices): Amounts {
  const [input, tiers] = [allOf(tokens) - tokens.output, prices.tieredPricing];
  return dollarsAt(tiers?.findLast(({ range }) => input >= range[0]) ?? tiers?.[0] ?? prices, tokens);
}

export const weightsOf = (tokens: Tokens): Amounts => ({ ...tokens, cacheRead: tokens.cacheRead * CACHED_WEIGHT });

/** A price may have nothing but tiers. */
const baseRatesOf = (prices: Prices): Amounts =>
  prices.input + prices.output > 0 ? prices : (prices.tieredPricing?.[0] ?? prices);

/** Of many calls' tokens together, and so without tiers. In dollars, or in weighted tokens. */
export const costOf = (tokens: Tokens, pricing: Pricing): number =>
  allOf(pricing.unit === "usd" ? dollarsAt(baseRatesOf(pricing.prices), tokens) : weightsOf(tokens));

/** With no provider named, any that lists the model. OpenClaw writes zeros for a price that it does not know. */
export function configuredPricing(
  providers: PriceList["providers"],
  { provider, model }: { provider?: string; model: string },
): Pricing | undefined {
  const prices = Object.entries(providers)
    .flatMap(([id, { models = [] }]) => (provider === undefined || id === provider ? models : []))
    .find(({ id, cost }) => id === model && cost && (cost.input + cost.output > 0 || cost.tieredPricing?.length))?.cost;
  return prices && { unit: "usd", prices, model, from: "config" };
}

/** No more of a config than its prices. Undefined if it has none. */
export function pricesIn(all: PriceList["providers"]): PriceList | undefined {
  const priced = Object.entries(all).flatMap(([provider, { models: listed = [] }]) => {
    const models = listed.flatMap(({ id, cost }) => (cost ? { id, cost } : []));
    return models.length > 0 ? [[provider, { models }] as const] : [];
  });
  return priced.length > 0 ? { providers: Object.fromEntries(priced) } : undefined;
}

export const formatDollars = (dollars: number): string =>
  `$${dollars >= 1000 ? formatCount(dollars) : dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;

export const formatCost = (cost: number, { unit }: Pick<Pricing, "unit">): string =>
  unit === "usd" ? formatDollars(cost) : `${formatCount(cost)} weighted tokens`;

const SOURCES = { usage: "the session's own usage", config: "the config", catalog: "a catalog of list prices" };

export function describePricing(pricing: Pricing): string {
  if (pricing.unit === "tokens")
    return `No price is known, so cost is in tokens, with a cached one counted as ${CACHED_WEIGHT} of any other.`;
  const [{ model, from }, prices] = [pricing, baseRatesOf(pricing.prices)];
  const write = prices.cacheWrite > 0 ? `, $${prices.cacheWrite} written to the cache` : "";
  const rates = `$${prices.input} in, $${prices.cacheRead || prices.input} cached${write} and $${prices.output} out`;
  return `Prices are ${model}'s, from ${SOURCES[from]}: ${rates}, for a million tokens.`;
}
