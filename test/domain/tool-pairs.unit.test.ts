import fc from "fast-check";
import { expect, test } from "vitest";
import { halfPairsIn } from "../../src/lifecycle/domain/engine/tool-pairs.ts";

test("half pairs are found alike, whether or not the other calls are answered at once", () => {
  const id = fc.constantFrom("a", "b");
  const call = (...calls) => ({ role: "assistant", calls });
  const result = (answers) => ({ role: "toolResult", answers });
  const piece = fc.oneof(
    { weight: 4, arbitrary: id.map((each) => [call(each), result(each)]) },
    fc.constant([{ role: "user" }]),
    fc.array(id, { maxLength: 2 }).map((ids) => [call(...ids)]),
    id.map((each) => [result(each)]),
  );
  const property = fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
    const outlines: any[] = pieces.flat();
    expect(halfPairsIn([...outlines, result("orphan")]).slice(0, -1)).toEqual(halfPairsIn(outlines));
  });
  fc.assert(property, { seed: 20_261_225, numRuns: 300 });
});
