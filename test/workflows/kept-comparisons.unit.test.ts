import { expect, onTestFinished, vi } from "vitest";
import { KeptComparisons } from "../../src/lifecycle/workflows/compare/kept.ts";
import { writeFiles } from "../support/folders.ts";
import { test } from "../support/home.ts";

const comparisonOf = (scenario: string): any => ({ scenario, runs: [{ sessionId: scenario, diffs: ["text"] }] });

test("the newest thirty comparisons are kept, and a deleted session's text leaves its own", async ({ home }) => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  writeFiles(home, { "comparison.json": { version: 1, comparison: comparisonOf("single") } });
  const kept = new KeptComparisons(home);
  const keep = (name: string) => (vi.advanceTimersByTime(1000), kept.keep(comparisonOf(name)));
  await keep("next");
  await kept.forgetTextOf("single");
  expect(kept.list().map(({ id, title }) => [title, kept.read(id).runs[0].diffs])).toEqual([
    ["next", ["text"]],
    ["single", []],
  ]);

  for (let count = 3; count <= 31; count += 1) await keep(String(count));
  expect([kept.list().length, kept.list().at(-1)?.title]).toEqual([30, "next"]);
  expect(() => kept.read("../settings")).toThrow("no longer kept");
});
