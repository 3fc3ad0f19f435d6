import fc from "fast-check";
import { expect, test } from "vitest";
import { finderOf } from "../../src/lifecycle/domain/views/presence.ts";
import { sieveOf } from "../../src/lifecycle/support/sieve.ts";

test("a sieve passes whatever a trace would find, however the text writes it", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "src/b.ts", "_1", " ", "\n", '"', "\\", "$x", "é"),
    minLength: 1,
  });
  const written = fc.constantFrom(
    String,
    (each) => JSON.stringify(each),
    (each) => each.replaceAll("$", "＄"),
  );
  const property = fc.property(text, text, text, written, (before, sought, after, write) => {
    const whole = write(before + sought + after);
    fc.pre(finderOf(sought)(whole));
    expect(sieveOf(whole)(sought)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a sieve holds back names that are only like those in the text", () => {
  const paths = Array.from({ length: 2000 }, (_, at) => `src/part${at}/index.ts`);
  const mayHold = sieveOf(paths.slice(0, 1000).join(" "));
  expect(paths.filter(mayHold)).toEqual(paths.slice(0, 1000));
});
