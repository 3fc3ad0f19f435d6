import { createRequire } from "node:module";
import type * as Catalog from "@pydantic/genai-prices";
import { LRUCache } from "lru-cache";
import { TOKEN_KINDS, type Amounts, type Prices, type Pricing } from "../../domain/pricing.ts";

// The list prices that come with @pydantic/genai-prices. It is never asked to update them, so nothing is fetched.

const DAY_MS = 86_400_000;
const FIELDS = {
  input: "input_mtok",
  output: "output_mtok",
  cacheRead: "cache_read_mtok",
  cacheWrite: "cache_write_mtok",
};
/** What these serve costs nothing, whatever its name would cost elsewhere. */
const LOCAL = /^(?:ollama|lmstudio|vllm|sglang|llama[-.]?cpp|local)/i;

let catalog: typeof Catalog | undefined;
const known = new LRUCache<string, { pricing?: Pricing }>({ max: 10_000 });

function pricesOf(listed: Catalog.ModelPrice): Prices {
  const ratesFrom = (start: number): Amounts => {
    const rates = TOKEN_KINDS.map((kind) => {
      const price = listed[FIELDS[kind]] ?? 0;
      return [
        kind,
        typeof price === "number" ? price : (price.tiers.findLast((tier) => tier.start < start)?.price ?? price.base),
      ];
    });
    return Object.fromEntries(rates) as Amounts;
  };
  // Its tiers begin above their start.
  const starts = Object.values(listed).flatMap((price) =>
    typeof price === "object" ? price.tiers.map(({ start }) => start + 1) : [],
  );
  const tieredPricing = [...new Set([0, ...starts])]
    .toSorted((a, b) => a - b)
    .map((start) => ({
      ...ratesFrom(start),
      range: [start] as [number],
    }));
  return { ...ratesFrom(0), ...(starts.length > 0 && { tieredPricing }) };
}

function entryOf(
  provider: string | undefined,
  model: string,
  timestamp?: Date,
): Catalog.PriceCalculationResult | undefined {
  if (model === "" || LOCAL.test(provider ?? "")) return undefined;
  catalog ??= createRequire(import.meta.url)("@pydantic/genai-prices") as typeof Catalog;
  // A provider that it does not know is taken to pass the model's maker's price on.
  const providerId = provider === undefined ? undefined : catalog.findProvider({ providerId: provider })?.id;
  return catalog.calcPrice({}, model, { providerId, timestamp });
}

function lookUp(provider: string | undefined, model: string, timestamp: Date): Pricing | undefined {
  const listed = entryOf(provider, model, timestamp)?.model_price;
  return listed && Object.keys(listed).length > 0
    ? { unit: "usd", prices: pricesOf(listed), model, from: "catalog" }
    : undefined;
}

export const listedWindow = ({ provider, model }: { provider?: string; model: string }): number | undefined =>
  entryOf(provider, model)?.model.context_window;

/** As they stood on that day. */
export function listedPricing(
  { provider, model }: { provider?: string; model: string },
  at: number,
): Pricing | undefined {
  const day = Math.floor(at / DAY_MS);
  const key = `${day} ${provider} ${model}`;
  if (!known.has(key)) known.set(key, { pricing: lookUp(provider, model, new Date((day + 0.5) * DAY_MS)) });
  return known.get(key)?.pricing;
}
