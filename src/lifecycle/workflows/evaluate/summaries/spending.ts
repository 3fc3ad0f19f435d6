import { configuredPricing, costOf, formatCost, UNPRICED, type Pricing, type Tokens } from "../../../domain/pricing.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import type { Spending } from "../report.ts";

/** Shared memory holds whole numbers, so money is counted in these parts of its unit. */
const PARTS = 1e9;

/** How far a real model may be paid. Without it nothing is, and the calls are only added up. */
export interface Allowance {
  limit?: number;
}

/** The number of calls and their cost, in memory that all the workers share. */
export const newSpendingCounter = (): BigInt64Array =>
  new BigInt64Array(new SharedArrayBuffer(2 * BigInt64Array.BYTES_PER_ELEMENT));

/** Only the config can say what the summarizing model costs: a session's own usage may be of another. */
export const spendingPricingOf = (setup: Setup): Pricing => configuredPricing(setup.providers, setup) ?? UNPRICED;

export const spendingIn = (spendingCounter: BigInt64Array, { unit }: Pricing): Spending => ({
  calls: Number(Atomics.load(spendingCounter, 0)),
  cost: Number(Atomics.load(spendingCounter, 1)) / PARTS,
  unit,
});

/** Real money, for all set-ups together. */
export class SpendingLimit {
  readonly #spendingCounter: BigInt64Array;
  readonly #pricing: Pricing;
  readonly #allowance?: Allowance;

  constructor(spendingCounter: BigInt64Array, setup: Setup, allowance?: Allowance) {
    this.#spendingCounter = spendingCounter;
    this.#pricing = spendingPricingOf(setup);
    this.#allowance = allowance;
  }

  /** What a call is expected to cost is set aside first, so that calls side by side cannot pass the limit together. */
  async pay<T extends { usage: Tokens }>(expected: Tokens, to: Setup, call: () => Promise<T>): Promise<T | undefined> {
    const pricing = (this.#pricing.unit === "usd" && configuredPricing(to.providers, to)) || this.#pricing;
    const add = (cost: number): number =>
      Number(Atomics.add(this.#spendingCounter, 1, BigInt(Math.round(cost * PARTS)))) / PARTS;
    const reserved = costOf(expected, pricing);
    const before = add(reserved);
    const { limit = Infinity } = this.#allowance ?? {};
    try {
      if (before + reserved > limit)
        throw new Error(`Stopped, since the next call would pass the limit of ${formatCost(limit, pricing)}`);
      const answered = this.#allowance && (await call());
      add(answered ? costOf(answered.usage, pricing) : reserved);
      Atomics.add(this.#spendingCounter, 0, 1n);
      return answered;
    } finally {
      add(-reserved);
    }
  }
}
