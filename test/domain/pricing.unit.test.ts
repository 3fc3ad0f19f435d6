import { expect, test } from "vitest";
import {
  configuredPricing,
  costOf,
  formatCost,
  allOf,
  dollarsOfCall,
  NO_TOKENS,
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

test("a request's input chooses the tier for all its tokens, and a write for an hour costs twice the input", () => {
  const tier = (input, range) => ({
    input,
    output: 10 * input,
    cacheRead: input / 10,
    cacheWrite: 1.25 * input,
    range,
  });
  const [{ cost }] = providersOf({ id: "m", cost: { tieredPricing: [tier(2, [1000]), tier(1, [0, 1000])] } }).acme
    .models!;
  const millionths = (counts) => allOf(dollarsOfCall({ ...NO_TOKENS, ...counts }, cost!)) * 1e6;
  expect(millionths({ input: 899, cacheRead: 100, output: 1 })).toBeCloseTo(899 + 10 + 10);
  expect(millionths({ input: 900, cacheRead: 100, output: 1 })).toBeCloseTo(1800 + 20 + 20);
  expect(millionths({ cacheWrite: 100, cacheWrite1h: 60 })).toBeCloseTo(40 * 1.25 + 60 * 2);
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
