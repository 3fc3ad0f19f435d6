import { z } from "zod";
import { formatCount, sum } from "../support/basics.ts";
import type { Usage } from "./engine/contract.ts";
import type { AgentMessage } from "./engine/messages.ts";

// Nothing here needs Node, so that the window can use it too.

const MILLION = 1_000_000;
const KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;
const amount = z.number().nonnegative().catch(0);

/** As OpenClaw writes a model's `cost`, in US dollars for a million tokens, and a reply's tokens and their cost. */
export const pricesShape = z.object({ input: amount, output: amount, cacheRead: amount, cacheWrite: amount });
export type Prices = z.infer<typeof pricesShape>;
export type Tokens = Omit<Usage, "total">;

/** Without a price, a cached token counts as this share of any other. */
const CACHED_WEIGHT = 0.1;

/** What a cost is counted in, and on what grounds. */
export type Pricing = { unit: "tokens" } | { unit: "usd"; prices: Prices; model: string; from: "config" | "usage" };
export const UNPRICED: Pricing = { unit: "tokens" };

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function totalOf(calls: readonly Partial<Tokens>[]): Tokens {
  return Object.fromEntries(KINDS.map((kind) => [kind, sum(calls, (call) => call[kind] ?? 0)])) as Tokens;
}

/** In dollars, or in weighted tokens. A cache that has no price of its own is charged as input. */
export function costOf({ input, output, cacheRead, cacheWrite }: Tokens, pricing: Pricing): number {
  if (pricing.unit === "tokens") return input + cacheWrite + output + cacheRead * CACHED_WEIGHT;
  const { prices } = pricing;
  const cache = cacheRead * (prices.cacheRead || prices.input) + cacheWrite * (prices.cacheWrite || prices.input);
  return (input * prices.input + output * prices.output + cache) / MILLION;
}

type Providers = Record<string, { models?: { id: string; cost?: Prices }[] }>;

/** With no provider named, any that lists the model. OpenClaw writes zeros for a price that it does not know. */
export function configuredPricing(
  providers: Providers,
  { provider, model }: { provider?: string; model: string },
): Pricing | undefined {
  const prices = Object.entries(providers)
    .flatMap(([id, { models = [] }]) => (provider === undefined || id === provider ? models : []))
    .find(({ id, cost }) => id === model && cost && cost.input + cost.output > 0)?.cost;
  return prices && { unit: "usd", prices, model, from: "config" };
}

const billedShape = z.object({ model: z.string(), usage: pricesShape.extend({ cost: pricesShape }) });

/** The rates at which these replies were billed, for the model that cost the most. */
export function pricingFromUsage(messages: readonly AgentMessage[]): Pricing | undefined {
  const billed = messages.flatMap((message) => (message.usage ? (billedShape.safeParse(message).data ?? []) : []));
  const [dearest] = [...Map.groupBy(billed, ({ model }) => model)]
    .map(([model, replies]) => {
      const paid = totalOf(replies.map(({ usage }) => usage.cost));
      return { model, paid, tokens: totalOf(replies.map(({ usage }) => usage)), all: sum(KINDS, (kind) => paid[kind]) };
    })
    .toSorted((a, b) => b.all - a.all);
  if (!dearest?.all) return undefined;
  const { model, paid, tokens } = dearest;
  const rates = KINDS.map((kind) => [kind, tokens[kind] && Number(((paid[kind] / tokens[kind]) * MILLION).toFixed(4))]);
  return { unit: "usd", prices: Object.fromEntries(rates) as Prices, model, from: "usage" };
}

export function formatCost(cost: number, { unit }: Pick<Pricing, "unit">): string {
  if (unit === "tokens") return `${formatCount(cost)} weighted tokens`;
  return `$${cost >= 1000 ? formatCount(cost) : cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;
}

export function describePricing(pricing: Pricing): string {
  if (pricing.unit === "tokens")
    return `No price is known, so cost is in tokens, with a cached one counted as ${CACHED_WEIGHT} of any other.`;
  const { prices, model, from } = pricing;
  const write = prices.cacheWrite > 0 ? `, $${prices.cacheWrite} written to the cache` : "";
  const rates = `$${prices.input} in, $${prices.cacheRead || prices.input} cached${write} and $${prices.output} out`;
  return `Prices are ${model}'s, from ${from === "config" ? "the config" : "the session's own usage"}: ${rates}, for a million tokens.`;
}
