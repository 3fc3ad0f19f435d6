import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { shell } from "../support/calls.ts";
import { codexPid, entriesOf, framesOf } from "../support/codex.ts";
import { isRunning } from "../support/folders.ts";
import { engineWith, stepsOf, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";
import { FOR_EVER } from "../support/witness.ts";

const SPY = `${engineWith(`
  bootstrap: async () => tell("call", "bootstrap"),
  maintain: async () => tell("call", "maintain"),
  async assemble({ messages, availableTools, prompt, tokenBudget, citationsMode, model }) {
    tell("call", "assemble");
    tell("assemble", { count: messages.length, tools: [...availableTools], prompt, tokenBudget, citationsMode, model });
    if (prompt.includes("throw")) throw new Error("no assembly today");
    return { messages, estimatedTokens: 1, systemPromptAddition: "Addition for " + prompt };
  },
  async afterTurn({ messages, runtimeContext: { currentTokenCount, promptCache } }) {
    tell("call", "afterTurn");
    tell("afterTurn", { count: messages.length, currentTokenCount, promptCache });
  },`)}
  api.on("before_prompt_build", ({ prompt }) => { tell("call", "hook"); tell("prompt", prompt); });`;

const kindsOf = async (session) => (await stepsOf(session)).filter(({ depth }) => depth === 0).map(({ kind }) => kind);
const linesOf = (file: string) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("a turn runs the eleven steps in order, and the model gets the projection and the addition", async ({
  start,
  home,
  witness,
}) => {
  const session = await start({ engine: writePlugin(home, SPY), tokenBudget: 50_000 });
  await say(session, "First secret words.", "Second.");

  expect(await kindsOf(session)).toEqual(
    "read-mirror bootstrap maintain tools assemble project before_prompt_build thread model-turn mirror afterTurn maintain".split(
      " ",
    ),
  );
  const [, assembled] = await told(session, "assemble");
  expect(assembled).toEqual({
    count: 2,
    tools: expect.arrayContaining(["message"]),
    prompt: "Second.",
    tokenBudget: 50_000,
    citationsMode: "auto",
    model: "gpt-5.5",
  });
  const projected =
    "OpenClaw assembled context for this turn:\n\n<conversation_context>\n[user]\nFirst secret words.\n\n[assistant]\nreply 1\n</conversation_context>\n\nCurrent user request:\nSecond.";
  expect(witness.last.texts("user").at(-1)).toBe(projected);
  expect(await told(session, "prompt")).toEqual(["First secret words.", projected]);
  expect(witness.last.texts("developer").at(-1)).toContain("Addition for Second.");
  expect((await told(session, "afterTurn"))[1]).toMatchObject({
    count: 4,
    currentTokenCount: witness.last.tokens,
    promptCache: { lastCallUsage: { input: witness.last.tokens - 40, cacheRead: 40 } },
  });

  const { id } = (await entriesOf(session)).at(-1)!;
  const { rows } = await session.query("rows", { list: "logs", id, limit: 100 });
  const events = await Promise.all(
    rows.map(async ({ index }) => (await session.query("row", { list: "logs", id, index }))!.json),
  );
  expect(rows.map(({ preview }) => preview.replace("codex context engine ", ""))).toEqual([
    "bootstrap started",
    "bootstrap completed",
    "assemble applied",
    "finalize completed",
  ]);
  expect(JSON.parse(events[2]!).fields).toMatchObject({
    engineId: "fixture",
    assembledMessageCount: 2,
    hasSystemPromptAddition: true,
  });
  expect(events.join()).not.toMatch(/secret words|Second/);
});

test("each fallback costs its own step and no more", async ({ start, home, witness }) => {
  const session = await start({ engine: writePlugin(home, SPY) });
  await say(session, "One.", "Now throw.");
  expect(witness.last.texts("user").at(-1)).toBe("Now throw.");

  witness.plan({ error: "the model is down" });
  expect(await say(session, "Fail.")).toMatchObject({
    status: "failed",
    error: `HTTP 400: the model is down (${witness.baseUrl})`,
  });
  expect((await kindsOf(session)).at(-1)).toBe("afterTurn");

  witness.plan({ hold: FOR_EVER });
  const stopped = say(session, "Stop.");
  await expect.poll(() => witness.requests.length).toBe(4);
  session.stop();
  expect((await stopped).status).toBe("interrupted");
  expect((await kindsOf(session)).at(-1)).toBe("afterTurn");

  witness.plan({ call: { name: "sessions_yield", namespace: "openclaw_direct", args: {} } });
  expect(await say(session, "Yield.")).toMatchObject({ status: "completed", yielded: true });
  expect([(await kindsOf(session)).at(-1), witness.requests.length]).toEqual(["afterTurn", 5]);
  expect((await session.store.mirror.messages()).slice(-3).map(({ role }) => role)).toEqual([
    "user",
    "assistant",
    "toolResult",
  ]);

  const before = (await session.store.mirror.messages()).length;
  const release = Promise.withResolvers();
  witness.plan({ hold: release.promise });
  const unmirrored = say(session, "The mirror breaks.");
  await expect.poll(() => witness.requests.length).toBe(6);
  rmSync(session.store.mirror.file);
  mkdirSync(session.store.mirror.file);
  release.resolve(undefined);
  expect((await unmirrored).status).toBe("completed");
  expect((await told(session, "afterTurn")).at(-1).count).toBe(before + 2);
});

test("the mirror holds the user's own words, paired tools, reasoning and plans; the trace is the wire", async ({
  start,
  witness,
}) => {
  const session = await start({
    host: "spec",
    engine: "sliding-window",
    codexConfig: { "tools.update_plan.enabled": true },
  });
  await say(session, "Hello.");
  const reasoning = {
    type: "reasoning",
    id: "rs_1",
    summary: [{ type: "summary_text", text: "Look first." }],
    encrypted_content: null,
  };
  const plan = {
    type: "function_call",
    call_id: "p",
    name: "update_plan",
    arguments: JSON.stringify({ plan: [{ step: "List", status: "pending" }] }),
  };
  witness.plan({ items: [reasoning, plan] }, shell("echo found-it"), { text: "Done." });
  const { spanId: rootId } = await session.submit("Look around.");

  const [header, ...entries] = linesOf(session.store.mirror.file);
  expect(header).toMatchObject({ type: "session", version: 3 });
  expect(entries.map(({ parentId }) => parentId)).toEqual([null, ...entries.slice(0, -1).map(({ id }) => id)]);
  expect(entries.slice(2).map(({ message }) => message)).toMatchObject([
    { role: "user", content: "Look around." },
    { content: [{ type: "thinking", thinking: "Look first." }] },
    { content: [{ type: "thinking", thinking: "Plan:\n- [pending] List" }] },
    { content: [{ type: "toolCall", id: "call_3", arguments: { cmd: "echo found-it" } }] },
    { role: "toolResult", toolCallId: "call_3", content: [{ text: "found-it\n" }], isError: false },
    { role: "assistant", content: [{ text: "Done." }] },
  ]);

  const captured = await session.query("requests", { rootId });
  expect(captured.map(({ bytes }) => bytes)).toEqual(
    witness.requests.slice(1).map(({ body }) => Buffer.byteLength(JSON.stringify(body))),
  );
  expect(JSON.parse((await session.query("span", { spanId: captured[0]!.id }))!.input).body).toEqual(
    witness.requests[1].body,
  );
  expect((await framesOf(session, "initialize")).map(({ method }) => method)).toContain("initialized");
});

test("legacy leaves the history to Codex; a binding outlives a restart, but not /new or its thread", async ({
  start,
  manager,
  home,
  witness,
}) => {
  const first = await start({ host: "spec" });
  const { threadId } = await say(first, "One.", "Two.");
  expect(witness.last.texts().slice(-3)).toEqual(["One.", "reply 1", "Two."]);
  const pid = await codexPid(first);
  await manager.close();
  expect(isRunning(pid)).toBe(false);

  const again = new SessionManager(home);
  try {
    let session = await again.open(first.id);
    expect((await say(session, "/engine summarizing", "Three.")).threadId).toBe(threadId);
    expect(await kindsOf(session)).toContain("bootstrap");

    await say(session, "/engine legacy");
    await again.closeSession(first.id);
    rmSync(join(home, "codex", "sessions"), { recursive: true });
    session = await again.open(first.id);
    const replaced = await say(session, "Four.");
    expect(replaced.threadId).not.toBe(threadId);
    expect(witness.last.texts().filter((text) => /^(One|Two|Three|Four|reply)/.test(text))).toEqual([
      "One.",
      "reply 1",
      "Two.",
      "reply 2",
      "Three.",
      "reply 3",
      "Four.",
    ]);

    const { file } = session.store.mirror;
    expect((await say(session, "/new", "Five.")).threadId).not.toBe(replaced.threadId);
    expect(witness.last.all).not.toContain("Four.");
    expect([linesOf(file).length, linesOf(session.store.mirror.file).length]).toEqual([9, 3]);
  } finally {
    await again.close();
  }
});

test("a Codex that dies or cannot start fails the turn with the reason, and the next turn starts another", async ({
  start,
  home,
  witness,
}) => {
  const session = await start();
  witness.plan({}, { hold: FOR_EVER });
  const { threadId } = await say(session, "One.");
  const doomed = say(session, "Two.");
  await expect.poll(() => witness.requests.length).toBe(2);
  process.kill(await codexPid(session), "SIGKILL");
  expect(await doomed).toMatchObject({ status: "failed", error: "Codex was killed by SIGKILL" });
  expect(await say(session, "Three.")).toMatchObject({ status: "completed", threadId });

  await session.configure({ codexCommand: join(home, "missing") });
  expect((await say(session, "Four.")).error).toContain("Codex could not be started");
});
