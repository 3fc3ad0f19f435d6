import fc from "fast-check";
import { expect, test } from "vitest";
import { mask } from "../../src/lifecycle/support/secrets.ts";
import { Sharing } from "../../src/lifecycle/support/sharing.ts";
import { snapshot } from "../../src/lifecycle/support/snapshot.ts";

const imageOf = (letter: string) => letter.repeat(8192);

/** Two ends, and the frames that are on their way to each. */
function channel() {
  const ends = [new Sharing("parent"), new Sharing("child")];
  const [travelling, received]: any[][][] = [
    [[], []],
    [[], []],
  ];
  let sentChars = 0;
  function post(from: number, frames: object[]) {
    const texts = frames.map((frame) => JSON.stringify(frame));
    sentChars += texts.join("").length;
    travelling[1 - from].push(...texts);
  }
  function arrive(at: number) {
    if (travelling[at].length === 0) return;
    const { message, answer } = ends[at].take(JSON.parse(travelling[at].shift()));
    if (message) received[at].push(message);
    if (answer) post(at, [answer]);
  }
  return {
    received,
    arrive,
    send: (from: number, value: unknown) => post(from, ends[from].framesOf(snapshot({ value }))),
    release: (from: number) => post(from, [ends[from].releaseAll()]),
    drain() {
      while (travelling.flat().length > 0) [0, 1].forEach(arrive);
      return sentChars;
    },
  };
}

test("whatever is sent arrives as it was, however the two ends' frames and releases cross", () => {
  const odd = fc.constantFrom<unknown>("\0", "\0parent1", ["\0", 0, 0, 1, 0], imageOf("A"), { data: imageOf("B") });
  const pool = Array.from({ length: 40 }, (_unused, id) => ({ id, image: id % 9 === 0 && imageOf("ABC"[id % 3]) }));
  const stretch = fc.tuple(
    fc.nat(12),
    fc.nat(40),
    fc.array(fc.oneof(odd, fc.object({ maxDepth: 1 })), { maxLength: 2 }),
  );
  const list = stretch.map(([start, end, more]) => [...pool.slice(start, end), ...more]);
  const value = fc.oneof(list, fc.array(list, { maxLength: 30, size: "small" }), odd, fc.jsonValue());
  const step = fc.tuple(fc.constantFrom("send", "send", "arrive", "arrive", "release"), fc.nat(1), value);
  const holds = fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
    const wire = channel();
    for (const [action, end, sent] of steps) wire[action](end, sent);
    wire.drain();
    for (const from of [0, 1]) {
      const sent = steps
        .filter(([action, end]) => action === "send" && end === from)
        .map((each) => ({ value: each[2] }));
      expect(JSON.stringify(wire.received[1 - from])).toBe(JSON.stringify(sent));
    }
  });
  fc.assert(holds, { seed: 3, numRuns: 60 });
});

test("a history that goes there and back at every turn costs what is new, and an image travels once", () => {
  const history = Array.from({ length: 200 }, (_unused, turn) => ({ turn, text: "word ".repeat(100) }));
  const photo = { data: "QUJD".repeat(100_000) };
  const wire = channel();
  for (const turn of history.keys()) {
    wire.send(0, [photo, ...history.slice(0, turn)]);
    wire.drain();
    wire.send(1, structuredClone(wire.received[1].at(-1).value));
  }
  expect(wire.drain()).toBeLessThan(photo.data.length + 3 * JSON.stringify(history).length);
});

test("a snapshot is what JSON makes of a value, and refuses what cannot be sent", () => {
  const anything = fc.anything({ withDate: true, withBoxedValues: true, withMap: true, withSparseArray: true });
  const asJson = fc.property(anything, (value) => {
    expect(snapshot([value])).toStrictEqual(JSON.parse(JSON.stringify([value])));
  });
  fc.assert(asJson, { seed: 4, numRuns: 300 });

  const odd = JSON.parse('{ "__proto__": { "a": 1 }, "b": 2 }');
  expect(JSON.stringify(snapshot(odd))).toBe(JSON.stringify(odd));

  const cycle: unknown[] = [];
  cycle.push(cycle);
  const doubled = Array.from({ length: 60 }).reduce((inner) => [inner, inner], "text");
  expect(() => snapshot(cycle)).toThrow("circular");
  expect(() => snapshot(doubled, 100_000)).toThrow("larger than the limit");
  expect(() => snapshot(JSON.parse("[".repeat(101) + "]".repeat(101)), 100_000)).toThrow("nested deeper");
});

test("what a plugin returned is copied once, even if it was a snapshot before, and not again on its way", () => {
  const given = snapshot(Array.from({ length: 10 }, (_unused, index) => ({ index })));
  const returned = snapshot(given, 100_000);
  expect(returned[0]).not.toBe(given[0]);
  expect(snapshot({ result: returned }).result).toBe(returned);
});

test("an image that has the shape of a key by chance is not masked, and a key after one is", () => {
  const key = `AIza${"b".repeat(26)}`;
  const image = `${imageOf("A")}/${key}/`;
  expect(mask(image)).toBe(image);
  expect(mask(`${imageOf("A")} ${key}`)).not.toContain(key);
});
