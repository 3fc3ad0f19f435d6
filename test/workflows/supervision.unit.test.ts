import { expect, test } from "vitest";
import { visibleHistory } from "../../src/lifecycle/workflows/supervision/history.ts";

test("a branch's history is bounded, and keeps the newest", async () => {
  const historyOf = (texts: string[]) => {
    const turns = texts.map((text, id) => ({ id, status: "completed", items: [{ type: "agentMessage", text }] }));
    return visibleHistory({ call: async () => ({ data: turns.toReversed(), nextCursor: null }) } as any, "thread");
  };
  const many = await historyOf(Array.from({ length: 201 }, (_unused, index) => `${index}`));
  expect([many.messages.length, many.messages[0].content]).toEqual([200, [{ type: "text", text: "1" }]]);
  expect(many.warnings).toEqual([expect.stringContaining("Older messages were left out")]);
  const long = await historyOf(Array(9).fill("x".repeat(70_000)));
  expect([long.messages.length, long.warnings.length]).toEqual([7, 2]);
  await expect(historyOf([])).rejects.toThrow("no finished turn");
});
