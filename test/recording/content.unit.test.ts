import fc from "fast-check";
import { expect, test } from "vitest";
import { ContentStore } from "../../src/lifecycle/recording/content.ts";

function contentStore() {
  const blobs = new Map<string, string>();
  const store = new ContentStore({
    get: (hash) => blobs.get(hash),
    putIfAbsent: (hash, json) => blobs.set(hash, json),
  });
  return { store, size: () => [...blobs.values()].join("").length };
}

test("any JSON comes back from the content store as it went in", () => {
  const { store } = contentStore();
  const paragraphs = fc.array(fc.constantFrom("\n\n", "[user]\n", "締め切り", "word ".repeat(40)), { maxLength: 40 });
  const tricky = fc.oneof(
    paragraphs.map((parts) => parts.join("")),
    fc.constant(["ref", "x"]),
    fc.jsonValue(),
  );
  const roundTrip = fc.property(fc.array(tricky, { maxLength: 30 }), (value) => {
    expect(JSON.stringify(store.read(store.write(value)))).toBe(JSON.stringify(value));
  });
  fc.assert(roundTrip, { seed: 5 });
});

test("a history that is stored at every turn costs little more than its last state", () => {
  const { store, size } = contentStore();
  const history = Array.from({ length: 500 }, (_unused, turn) => ({ content: `Turn ${turn}. ${"word ".repeat(400)}` }));
  for (const turn of history.keys()) store.write(history.slice(0, turn + 1));
  expect(size()).toBeLessThan(2 * JSON.stringify(history).length);
});
