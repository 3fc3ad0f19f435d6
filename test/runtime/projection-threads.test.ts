import { expect } from "vitest";
import { engineWith, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

const threadReasons = async (session) =>
  (await session.query("timeline", { limit: 100 })).entries
    .filter(({ turn }) => turn)
    .map(({ newThread }) => newThread);

test("thread-bootstrap projects once for each epoch, fingerprint and tool catalog", async ({
  home,
  start,
  witness,
}) => {
  const engine = writePlugin(
    home,
    `let state = { epoch: "a" };
     api.registerCommand({ name: "set", handler: ({ args }) => ((state = JSON.parse(args)), { text: "Set." }) });
     api.registerTool(() => ["lookup", ...(state.tools ?? [])].map((name) => ({
       name, description: name, execute: () => "found it, with password=hunter2hunter2" })));
     ${engineWith(`assemble: async ({ messages }) => ({ messages, contextProjection: { mode: "thread_bootstrap", ...state } }),`)}`,
  );
  const session = await start({ engine });
  const projections = () => witness.last.texts("user").filter((text) => text.includes("</conversation_context>"));

  witness.plan({ call: { namespace: "openclaw", name: "lookup", args: { query: "a private value" } } });
  await say(session, "One.", '/set {"epoch":"b"}', "Two.", "Three.");
  expect(witness.last.texts("user").at(-1)).toBe("Three.");
  expect(projections()).toEqual([expect.stringContaining('tool call: lookup id=call_1 input={"query":"string"}')]);
  expect(projections()[0]).toContain("found it, with password=[credential]");
  expect(JSON.stringify(witness.last.body)).not.toMatch(/a private value|hunter2/);

  await say(session, '/set {"epoch":"b","fingerprint":"f"}', "Four.");
  await say(session, '/set {"epoch":"b","fingerprint":"f","tools":["more"]}', "Five.");
  expect(projections()).toEqual([expect.stringMatching(/One\..*Four\..*Five\.$/s)]);
  await say(session, '/set {"tools":["more"]}', "Six.", "Seven.");
  expect(projections()).toHaveLength(2);

  expect(await threadReasons(session)).toEqual([
    "the first turn",
    "the epoch changed from a to b",
    undefined,
    "the assembly's fingerprint changed",
    "the tool catalog changed",
    "the engine or its projection changed",
    undefined,
  ]);
});

test("structured sends real items on one thread, until the engine drops some", async ({ start, witness }) => {
  const session = await start({ host: "spec", engine: "sliding-window", projection: "structured", tokenBudget: 400 });
  witness.plan({}, { call: { name: "exec_command", args: { cmd: "echo from-the-tool" } } });
  await say(session, `Oldest. ${"Padding. ".repeat(60)}`, "Run it.", `Third. ${"Padding. ".repeat(30)}`);
  const before = witness.last;
  expect(before.all.match(/Oldest\./g)).toHaveLength(1);
  expect(before.body.prompt_cache_key).toBe(witness.requests[0].body.prompt_cache_key);

  await say(session, "Fourth.");
  const { body, all } = witness.last;
  expect(all).not.toContain("Oldest.");
  expect(body.prompt_cache_key).not.toBe(before.body.prompt_cache_key);
  const items = body.input.filter((item) => item.role !== "developer" && !item.content?.[0].text.startsWith("<"));
  expect(items).toMatchObject([
    { role: "user", content: [{ text: "Run it." }] },
    { type: "function_call", call_id: "call_2", name: "exec_command" },
    { type: "function_call_output", call_id: "call_2", output: expect.stringContaining("from-the-tool") },
    { role: "assistant" },
    { role: "user" },
    { role: "assistant" },
    { role: "user", content: [{ text: "Fourth." }] },
  ]);
  expect((await threadReasons(session)).at(-1)).toBe("the assembly no longer extends what the thread holds");
});
