import { chat, countTokens, startSession } from "turnscope-kit";
import { expect, test } from "vitest";
import plugin from "./index.ts";
import manifest from "./openclaw.plugin.json" with { type: "json" };

test("a short conversation is kept whole, across a restart and a compaction", async () => {
  await using session = await startSession(plugin, { manifest });
  await session.say("The deploy key is in vault path ops/42.");
  await session.restart();
  const { assembly, reply } = await session.say("Where is the deploy key?");
  expect(assembly?.messages).toHaveLength(2);
  expect(reply).toContain("ops/42");

  expect(await session.say("/compact")).toMatchObject({ status: "completed" });
  expect(await session.findings()).toEqual([]);
});

test("a long one is cut to its newest turns", async () => {
  const history = chat(200);
  await using session = await startSession(plugin, { manifest, history, contextWindow: 64_000 });
  const { messages = [] } = (await session.say("What came last?")).assembly ?? {};
  expect(messages[0]?.role).toBe("user");
  expect(messages.at(-1)?.content).toEqual(history.at(-1)?.content);
  expect(countTokens(messages)).toBeLessThan(countTokens(history) / 2);
  expect(await session.findings()).toEqual([]);
});
