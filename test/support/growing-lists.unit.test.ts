import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { GrowingJson } from "../../src/lifecycle/support/growing-json.ts";
import { growingFlatMap, growingSum } from "../../src/lifecycle/support/growing-lists.ts";

const repeat = ({ n }, index, label) => Array.from({ length: n }, () => `${label} ${index}`);

test("whatever lists came before, the answer is that for this list alone", () => {
  const lists = fc.array(fc.tuple(fc.array(fc.record({ n: fc.nat(2) }), { maxLength: 5 }), fc.constantFrom("a", "b")));
  const property = fc.property(lists, (series) => {
    const [mapped, summed] = [growingFlatMap(repeat), growingSum(({ n }) => n)];
    const answers = series.map(([list, label]) => [mapped(list, label), summed(list)]);
    expect(answers).toEqual(
      series.map(([list, label]) => [
        list.flatMap((item, index) => repeat(item, index, label)),
        list.reduce((total, { n }) => total + n, 0),
      ]),
    );
  });
  fc.assert(property, { seed: 20_261_227, numRuns: 200 });
});

test("a list that grew costs only its new items", () => {
  const valueOf = vi.fn(({ n }) => n);
  const summed = growingSum(valueOf);
  expect([summed([{ n: 1 }, { n: 2 }]), summed([{ n: 1 }, { n: 2 }, { n: 4 }])]).toEqual([3, 7]);
  expect(valueOf).toHaveBeenCalledTimes(3);
});

test("JSON whose list grows is parsed as it is whole, and shares the items that it had", () => {
  const item = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('"input":[', "],", { input: [1] }));
  const around = fc.constantFrom({}, { nested: { input: [1, 2] } }, { 'the "input': [3] });
  const holds = fc.property(fc.array(item), fc.array(fc.nat(12)), around, around, (items, lengths, before, after) => {
    const reader = new GrowingJson("input");
    for (const length of lengths) {
      const json = JSON.stringify({ ...before, input: items.slice(0, length), ...after });
      expect(reader.parse(json)).toEqual(JSON.parse(json));
    }
  });
  fc.assert(holds, { seed: 2, numRuns: 200 });

  const reader = new GrowingJson("input");
  const [first, second] = ['{"input":[{}]}', '{"input":[{},1]}'].map((json) => reader.parse(json) as any);
  expect(second.input[0]).toBe(first.input[0]);
});
