import { expect } from "vitest";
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
