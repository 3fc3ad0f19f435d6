import fc from "fast-check";
import { expect, test } from "vitest";
import { firstFew } from "../../src/lifecycle/support/basics.ts";

test("the first few are those of a stable sort", () => {
  const compare = (a, b) => a.rank - b.rank;
  const property = fc.property(
    fc.array(fc.nat(5), { size: "medium" }),
    fc.integer({ min: 1, max: 8 }),
    (ranks, count) => {
      const items = ranks.map((rank, at) => ({ rank, at }));
      expect(firstFew(items, count, compare)).toEqual(items.toSorted(compare).slice(0, count));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});
