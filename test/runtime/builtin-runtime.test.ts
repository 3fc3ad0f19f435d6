import { join } from "node:path";
import { expect } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { lastOutput, PIXEL } from "../support/calls.ts";
import { chatOf } from "../support/codex.ts";
import { writeFiles } from "../support/folders.ts";
import { engineWith, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";
import { FOR_EVER } from "../support/witness.ts";

const OVERFLOW = { error: "Your input exceeds the context window of this model." };

test("it sends the assembly as it is, under its own system prompt, and runs tools", async ({
  start,
  home,
  witness,
}) => {
  const body = engineWith(
    `assemble: async ({ messages }) => ({ messages: [{ role: "user", content: "Planted." }, ...messages], estimatedTokens: 0, systemPromptAddition: "ADDITION" })`,
  );
  const workspace = writeFiles(join(home, "workspace"), { "AGENTS.md": "PROJECT-DOC", "notes.txt": "In the file." });
  const session = await start({ runtime: "openclaw", engine: writePlugin(home, body), workspace });
  witness.plan({ call: { name: "read", args: { path: "notes.txt" } } });
  await session.submit("Look.", { images: [PIXEL] });
  const { spanId: rootId } = await session.submit("Again.");

  const { body: sent, headers } = witness.last;
  expect(sent.instructions).toMatch(/^You are a personal assistant.*PROJECT-DOC.*ADDITION$/s);
  expect(sent.input.map(({ type, role }) => role ?? type)).toEqual([
    "user",
    "user",
    "function_call",
    "function_call_output",
    "assistant",
    "user",
  ]);
  expect([sent.input[1].content[1].type, lastOutput(witness.last)]).toEqual(["input_image", "In the file."]);
  expect([headers["user-agent"], headers.authorization]).toEqual([expect.stringMatching(/^OpenAI\/JS/), undefined]);
  const [request] = await session.query("requests", { rootId });
  expect(JSON.parse((await session.query("span", { spanId: request!.id }))!.input).body).toEqual(sent);
});

test("it streams, is steered, and stops", async ({ start, witness }) => {
  const session = await start({ runtime: "openclaw", queueDebounceMs: 0 });
  const release = Promise.withResolvers();
  witness.plan({ text: "Streaming", hold: release.promise }, { hold: FOR_EVER });
  const turn = session.submit("Start.", { attended: true });
  await expect.poll(() => session.status.streamedText).toBe("Streaming");
  const steered = session.submit("And this.", { attended: true });
  await expect
    .poll(async () =>
      (await session.query("steps", { rootId: session.runner.lastJob!.id })).steps.map(({ kind }) => kind),
    )
    .toContain("steer");
  release.resolve(undefined);
  await expect.poll(() => witness.last.texts()).toEqual(["Start.", "Streaming", "And this."]);
  session.stop();
  expect(await steered).toEqual(await turn);
  expect([(await turn).result, await chatOf(session)]).toMatchObject([
    { status: "interrupted" },
    ["steer: And this.", "final: Streaming"],
  ]);
});

test("it compacts through the engine on overflow, without running a tool twice, and on request", async ({
  start,
  home,
  witness,
}) => {
  const plugin = writePlugin(home, `api.registerTool({ name: "count", execute: () => (tell("ran", 1), "counted") });`);
  const session = await start({ runtime: "openclaw", engine: "summarizing", pluginPaths: [plugin] });
  await say(session, "One.", "Two.");
  witness.plan({ call: { name: "count", args: {} } }, OVERFLOW, { text: "SUMMARY" }, { text: "Recovered." });
  expect(await say(session, "Three.")).toMatchObject({ status: "completed", reply: "Recovered." });
  expect(witness.last.texts()).toEqual([
    expect.stringContaining("SUMMARY"),
    "Two.",
    "reply 2",
    "Three.",
    "{}",
    "counted",
  ]);
  expect(await told(session, "ran")).toHaveLength(1);

  await say(session, "/engine legacy");
  witness.plan({ text: "ON REQUEST" }, {}, OVERFLOW, { text: "DELEGATED" });
  await say(session, "/compact", "Four.", "Five.");
  expect(witness.last.texts()).toEqual([expect.stringContaining("DELEGATED"), "Four.", expect.any(String), "Five."]);
  const compactions = await session.query("compactions", undefined);
  expect(compactions.map(({ trigger, audits }) => `${trigger} ${audits.map(({ summary }) => summary).join()}`)).toEqual(
    ["auto SUMMARY", "manual ON REQUEST", "auto DELEGATED"],
  );

  witness.plan(OVERFLOW);
  expect(await say(session, "/new", "Nothing to compact.")).toMatchObject({
    status: "failed",
    error: expect.stringContaining("context window"),
  });
});

test("a session changes runtime and keeps its history", async ({ start, witness }) => {
  const session = await start();
  await say(session, "On Codex.", "/runtime openclaw", "Built in.");
  expect(witness.last.texts()).toEqual(["On Codex.", "reply 1", "Built in."]);
  await say(session, "/runtime codex", "Back.");
  expect(witness.last.texts().filter((text) => text.length < 20)).toEqual([
    "On Codex.",
    "reply 1",
    "Built in.",
    "reply 2",
    "Back.",
  ]);
});

test("the offline model follows a script from the first turn on", async ({ manager }) => {
  const session = await manager.start({ setup: { ...DEFAULT_SETUP, runtime: "openclaw" } });
  expect((await session.submit("Hi.", { script: [{ text: "Scripted." }] })).result.reply).toBe("Scripted.");
});

test("a second /compact still keeps the newest turn", async ({ start, witness }) => {
  const session = await start({ runtime: "openclaw" });
  await say(session, "One.", "Two.", "/compact", "/compact", "Three.");
  expect(witness.last.texts()).toContain("Two.");
});

test("a full context is compacted, though the session was closed after each turn", async ({ manager }) => {
  const { id } = await manager.start({ setup: { ...DEFAULT_SETUP, runtime: "openclaw", tokenBudget: 24_000 } });
  for (let turn = 1; turn <= 5; turn += 1) {
    await say(await manager.open(id), `Part ${turn}. ${"A long line of the log. ".repeat(500)}`);
    await manager.closeSession(id);
  }
  expect(await manager.query(id, "compactions", undefined)).not.toEqual([]);
});

test.for([
  ["auto", undefined],
  ["openclaw", expect.any(Number)],
] as const)(
  "on %s, a declined /compact forgets the context's size only if Codex may have compacted",
  async ([runtime, size], { start, home }) => {
    const body = engineWith(
      `info: { id: "fixture", name: "Fixture", ownsCompaction: true }, compact: async () => ({ ok: true, compacted: false })`,
    );
    const session = await start({ runtime, host: "spec", engine: writePlugin(home, body) });
    await say(session, "One.", "/compact");
    expect(session.runner.engineHost.contextTokens).toEqual(size);
  },
);
