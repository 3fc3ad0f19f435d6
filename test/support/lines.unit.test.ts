import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { splitLines } from "../../src/lifecycle/support/lines.ts";

test("lines are framed alike wherever their bytes are cut", async () => {
  const line = fc.string({ unit: fc.constantFrom(...Array.from("a\r\u2028締😀")), minLength: 1 });
  const framed = fc.asyncProperty(fc.array(line), fc.array(fc.nat(60)), fc.boolean(), async (lines, cuts, ended) => {
    const bytes = Buffer.from(lines.join("\n") + (ended && lines.length > 0 ? "\n" : ""));
    const edges = [0, ...cuts.toSorted((a, b) => a - b)];
    const chunks = edges.map((edge, index) => bytes.subarray(edge, edges[index + 1]));
    expect(await Array.fromAsync(splitLines(Readable.from(chunks)))).toEqual(lines);
  });
  await fc.assert(framed, { seed: 3 });
});
