import { expect, test } from "vitest";
import {
  configuredPricing,
  costOf,
  formatCost,
  pricingFromUsage,
  UNPRICED,
} from "../../src/lifecycle/domain/pricing.ts";
import { configShape, setupFromConfig } from "../../src/lifecycle/runtime/session/config-file.ts";

const tokens = { input: 1_000_000, cacheRead: 2_000_000, cacheWrite: 100_000, output: 10_000 };
const providersOf = (...models) =>
  setupFromConfig(configShape.parse({ models: { providers: { acme: { models } } } }), "config.json").providers!;

test("a config's prices give dollars, and zeros are no price", () => {
  const providers = providersOf(
    { id: "dear", cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 } },
    { id: "uncached", cost: { input: 1, output: 2 } },
    { id: "unknown", cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } },
    { id: "odd", cost: "free" },
  );
  const costAt = (model) => costOf(tokens, configuredPricing(providers, { model })!);
  expect(costAt("dear")).toBeCloseTo(3 + 0.6 + 0.375 + 0.15);
  expect(costAt("uncached")).toBeCloseTo(3.1 + 0.02);
  for (const model of ["unknown", "odd", "absent"]) expect(configuredPricing(providers, { model })).toBeUndefined();
  expect(configuredPricing(providers, { provider: "other", model: "dear" })).toBeUndefined();
});

test("a session's usage gives the rates of the model that cost the most", () => {
  const reply = (model, input, paid) => ({
    role: "assistant",
    model,
    usage: { input, output: 100, cost: { input: paid, output: paid && 0.001 } },
  });
  expect(pricingFromUsage([reply("small", 9000, 0.0009), reply("big", 1000, 0.002), reply("big", 500, 0.001)])).toEqual(
    {
      unit: "usd",
      model: "big",
      from: "usage",
      prices: { input: 2, output: 10, cacheRead: 0, cacheWrite: 0 },
    },
  );
  expect(pricingFromUsage([{ role: "user" }, reply("free", 1000, 0)])).toBeUndefined();
});

test("without a price, cached tokens are discounted", () => {
  expect(formatCost(costOf(tokens, UNPRICED), UNPRICED)).toBe("1,310,000 weighted tokens");
  expect([0, 0.0123, 4.125, 1234.5].map((cost) => formatCost(cost, { unit: "usd" }))).toEqual([
    "$0.00",
    "$0.0123",
    "$4.13",
    "$1,235",
  ]);
});
