import { expect } from "vitest";
import { findingsIn } from "../../src/lifecycle/workflows/scenario/expectations.ts";
import { lastOutput, ours } from "../support/calls.ts";
import { engineWith, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

const PLUGIN = `const half = (text) => (text + "😀").slice(0, -1);
  ${engineWith(`assemble: async ({ messages }) => ({ messages, estimatedTokens: 0, systemPromptAddition: half("Addition") })`)}
  api.registerTool({ name: "cut", description: half("Description"), parameters: { type: "object" },
    execute: async () => ({ content: [{ type: "text", text: half("Result") }] }) });`;

test.for(["codex", "openclaw"] as const)(
  "on %s, half an emoji is mended wherever it is",
  async (runtime, { start, home, witness }) => {
    const session = await start({ runtime, engine: writePlugin(home, PLUGIN) });
    witness.plan(ours("cut"));
    expect(await say(session, "Prompt\ud83d")).toMatchObject({ status: "completed" });
    expect(lastOutput(witness.last)).toBe("Result�");
    expect(await say(session, "Later.")).toMatchObject({ status: "completed" });
    expect(JSON.stringify(witness.last.body)).toMatch(/Addition�.*Prompt�|Prompt�.*Addition�/);

    const findings = (await findingsIn(session)).filter(({ rule }) => /broken-character|not-delivered/.test(rule));
    expect(findings.map(({ blame, message }) => `${blame}: ${message.split(" has ")[0]}`)).toEqual([
      "engine: The text of systemPromptAddition",
      "input: The prompt",
    ]);
  },
);
