import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { filterer, flatMapper, summer } from "../../src/lifecycle/support/growing-lists.ts";

const repeat = ({ n }, index, label) => Array.from({ length: n }, () => `${label} ${index}`);

test("whatever lists came before, the answer is that for this list alone", () => {
  const lists = fc.array(fc.tuple(fc.array(fc.record({ n: fc.nat(2) }), { maxLength: 5 }), fc.constantFrom("a", "b")));
  const property = fc.property(lists, (series) => {
    const [mapped, filtered, summed] = [flatMapper(repeat), filterer(({ n }) => n > 0), summer(({ n }) => n)];
    const answers = series.map(([list, label]) => [mapped(list, label), filtered(list), summed(list)]);
    expect(answers).toEqual(
      series.map(([list, label]) => [
        list.flatMap((item, index) => repeat(item, index, label)),
        list.filter(({ n }) => n > 0),
        list.reduce((total, { n }) => total + n, 0),
      ]),
    );
  });
  fc.assert(property, { seed: 20_261_227, numRuns: 200 });
});

test("a list that grew costs only its new items", () => {
  const valueOf = vi.fn(({ n }) => n);
  const summed = summer(valueOf);
  expect([summed([{ n: 1 }, { n: 2 }]), summed([{ n: 1 }, { n: 2 }, { n: 4 }])]).toEqual([3, 7]);
  expect(valueOf).toHaveBeenCalledTimes(3);
});
