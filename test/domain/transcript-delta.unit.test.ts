import fc from "fast-check";
import { expect, test } from "vitest";
import { deltaOf, deltaRequestShape } from "../../src/lifecycle/domain/engine/transcript-delta.ts";

const entriesOf = (texts: string[]): any[] =>
  texts.map((content, index) => ({ entryId: `e${index}`, message: { role: "user", content } }));
const read = (all, request = {}, sessionId = "s"): any => deltaOf(sessionId, all, deltaRequestShape.parse(request));

test("pages give every message once and in order, within their limits, while the transcript grows", () => {
  const texts = fc.array(fc.string({ maxLength: 20 }));
  const property = fc.property(
    texts,
    fc.integer({ min: 1, max: 5 }),
    fc.integer({ min: 120, max: 400 }),
    (said, maxMessages, maxBytes) => {
      const [all, got] = [entriesOf(said), [] as unknown[]];
      let page: any = {};
      for (const known of [all.slice(0, 3), all]) {
        do {
          page = read(known, { cursor: page.cursor, maxMessages, maxBytes });
          expect(page.entries.length <= maxMessages && page.serializedBytes <= maxBytes).toBe(true);
          got.push(...page.entries);
        } while (page.hasMore);
      }
      expect(got).toEqual(all);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a message over the limit says how much it needs, and a cursor that no longer holds says why", () => {
  const all = entriesOf(["one", "two"]);
  const { requiredBytes, entries } = read(all, { maxBytes: 1 });
  expect([entries, read(all, { maxBytes: requiredBytes }).entries]).toEqual([[], [all[0]]]);

  const { cursor } = read(all);
  const resets = [
    read(all, { cursor: "nonsense" }),
    read(all, { cursor }, "another"),
    read(all.slice(0, 1), { cursor }),
    read(all.slice(1), { cursor }),
    read(entriesOf(["one", "changed"]), { cursor }),
  ];
  expect(resets.map(({ reason }) => reason)).toEqual([
    "invalid_cursor",
    "scope_mismatch",
    "anchor_missing",
    "anchor_moved",
    "generation_mismatch",
  ]);
  expect(read(all, { cursor: resets[0].cursor }).entries).toEqual(all);
});
