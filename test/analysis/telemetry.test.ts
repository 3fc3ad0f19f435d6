import { expect } from "vitest";
import { shell } from "../support/calls.ts";
import { say, test } from "../support/sessions.ts";

test("a live session's trace has the commands that Codex ran by itself", async ({ start, witness }) => {
  witness.plan(shell("echo found-it"), { text: "Done." });
  const session = await start();
  await say(session, "Look.");
  const { traces } = await session.query("telemetry", { conversationId: "c", content: true, from: 0 });
  const all = (span) => [span, ...span.children.flatMap(all)];
  const tools = traces.flatMap(all).filter(({ name }) => name.startsWith("execute_tool"));
  expect(tools.map(({ attributes }) => attributes)).toMatchObject([
    {
      "gen_ai.tool.call.arguments": expect.stringContaining("echo found-it"),
      "gen_ai.tool.call.result": expect.stringContaining("found-it"),
    },
  ]);
});
