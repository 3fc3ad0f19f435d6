import { expect } from "vitest";
import { looksTruncated } from "../../src/lifecycle/analysis/rules/input-truncated.ts";
import { isInCatalog } from "../../src/lifecycle/runtime/harness/codex/catalog.ts";
import { findingsIn } from "../../src/lifecycle/workflows/scenario/expectations.ts";
import { lastOutput } from "../support/calls.ts";
import { scriptedCodex } from "../support/codex.ts";
import { engineWith, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";
import { CODEX_VERSIONS } from "../support/versions.ts";

const RECALL = `${engineWith()}
  api.registerTool({ name: "recall", description: "Recalls.", parameters: { type: "object" },
    execute: async () => ({ content: [{ type: "text", text: "Recalled." }] }) });
  api.on("before_tool_call", ({ toolName }) => void tell("call", toolName));`;
const toolFindings = async (session) => (await findingsIn(session)).filter(({ rule }) => rule === "tools-not-offered");

test.for(CODEX_VERSIONS)(
  "on Codex $version, a model outside the catalog gets a plugin's tool as a plain function",
  async ({ codexCommand }, { start, home, witness }) => {
    const session = await start({ engine: writePlugin(home, RECALL), model: "qwen3", codexCommand });
    witness.plan({ call: { name: "recall", args: {} } });
    await say(session, "Go.");
    expect(witness.last.body.tools).toContainEqual(expect.objectContaining({ type: "function", name: "recall" }));
    expect(lastOutput(witness.last)).toBe("Recalled.");
    expect(await told(session, "call")).toEqual(["recall"]);
    expect(await toolFindings(session)).toEqual([]);
  },
);

test("a tool that the thread has and the request lacks is a finding", async ({ start, home, witness }) => {
  // Without its catalog, nothing says that this model cannot search for tools.
  const codexCommand = scriptedCodex(home, {
    up: `if (method === "model/list") return tell({ id, error: { code: -1, message: "No" } })`,
  });
  const session = await start({ engine: writePlugin(home, RECALL), model: "qwen3", codexCommand });
  await say(session, "Go.");
  expect(JSON.stringify(witness.last.body)).not.toContain("recall");
  expect(await toolFindings(session)).toMatchObject([
    { blame: "codex", message: expect.stringContaining("given recall") },
  ]);
});

test("a model is in the catalog by the start of its name", () => {
  const known = ["gpt-5.5", "gpt-5.5-mini", "openai/gpt-5.5", "a/b/gpt-5.5", "gpt-5.4", "qwen3"];
  expect(known.map((model) => isInCatalog(model, ["gpt-5.5"]))).toEqual([true, true, true, false, false, false]);
});

test.for([
  ["ollama's default window", 4096, 5900, 3000, true],
  ["a window that is no power of two", 10_000, 30_000, 3000, true],
  ["a server that skips the tools", 5900, 5900, 9000, false],
  ["a tokenizer that counts a quarter less", 45_000, 60_000, 3000, false],
  ["a request that happens to be window-sized", 8192, 5500, 3000, false],
  ["a short request", 100, 500, 0, false],
] as const)("truncation: %s", ([, reported, messages, tools, expected]) => {
  expect(looksTruncated(reported, { messages, tools })).toBe(expected);
});
