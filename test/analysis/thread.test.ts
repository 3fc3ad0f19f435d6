import { globSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { trace } from "../../src/lifecycle/app/commands/trace.ts";
import { lastOutput, ours } from "../support/calls.ts";
import { writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

const LONG_TOOL = `api.registerTool({ name: "long", description: "Long", parameters: { type: "object" },
  execute: async () => ({ content: [{ type: "text", text: Array.from({ length: 9000 }, (_, n) => "line-" + n + "-end").join("\\n") }] }) });`;

test("a rollout is never said to hold the part of a tool's output that Codex cut", async ({ home, start, witness }) => {
  witness.plan(ours("long"), { text: "Done." });
  await say(await start({ pluginPaths: [writePlugin(home, LONG_TOOL)] }), "Count.");
  const [rollout] = globSync(join(home, "codex", "sessions", "**", "*.jsonl"));
  const sent = lastOutput(witness.requests.at(-1)!);
  const lines = [0, 300, 1500, 2000, 4500, 7000, 7500, 8700, 8999].map((number) => `line-${number}-end`);
  const states = await Promise.all(
    lines.map(async (text) => (await trace(text, rollout, {}, { home })).events[0]?.state),
  );
  expect(sent).not.toContain("line-4500-end");
  expect(lines.filter((_text, index) => states[index] === "present")).toEqual(
    lines.filter((text) => sent.includes(text)),
  );
});
