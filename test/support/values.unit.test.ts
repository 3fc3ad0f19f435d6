import fc from "fast-check";
import { expect, test } from "vitest";
import { wellFormedJson } from "../../src/lifecycle/support/values.ts";

test("JSON is mended as the text in it would be, whatever escapes that has", () => {
  const text = fc.string({ unit: fc.constantFrom("\ud83d", "\ude00", "\\", "ud83d", '"', "a") });
  const property = fc.property(text, (each) => {
    expect(JSON.parse(wellFormedJson({ [each]: each }))).toEqual({ [each.toWellFormed()]: each.toWellFormed() });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
