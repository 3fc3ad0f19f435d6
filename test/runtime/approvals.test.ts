import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { escalated, lastOutput } from "../support/calls.ts";
import { chatOf, framesOf, scriptedCodex, sentParams } from "../support/codex.ts";
import { ROOT } from "../support/folders.ts";
import { say, test } from "../support/sessions.ts";

/** Sends a message from the window, and returns what it comes to ask. */
async function askedBy(session, text = "Go.") {
  const turn = session.submit(text, { attended: true });
  await expect.poll(() => session.status.requests).toHaveLength(1);
  const [{ id, ...request }] = session.status.requests;
  return { ...request, turn, decide: (decision) => (session.runner.operator.decide(id, decision), turn) };
}

test("a command is asked with exactly what would run, and is refused by silence, Stop or a no", async ({
  start,
  witness,
}) => {
  const session = await start();
  const exists = () => existsSync(join(session.store.workspace, "made"));
  const plan = () => witness.plan(escalated("touch made"));

  plan();
  await say(session, "Headless.");
  expect(lastOutput(witness.last)).toContain("rejected");
  plan();
  await (await askedBy(session)).decide("deny");
  plan();
  const stopped = await askedBy(session);
  session.stop();
  await stopped.turn;
  await session.configure({ approvalTimeoutSeconds: 0.05 });
  plan();
  await session.submit("Ignored.", { attended: true });
  expect([exists(), session.status.requests]).toEqual([false, []]);
  expect(() => stopped.decide("allow-once")).toThrow("no longer waiting");

  await session.configure({ approvalTimeoutSeconds: 60 });
  plan();
  const { approval, decide } = await askedBy(session);
  expect(approval).toMatchObject({
    detail: expect.stringContaining("touch made"),
    reason: "It must write.",
    cwd: session.store.workspace,
  });
  await decide("allow-once");
  expect(exists()).toBe(true);
});

test("allow-always holds for the same command, folder and session, and only for its time", async ({
  start,
  witness,
}) => {
  const session = await start();
  const run = async (cmd: string, answers?: string[], more = {}) => {
    const { call } = escalated(cmd);
    witness.plan({ call: { ...call, args: { ...call.args, ...more } } });
    await session.submit("Go.", { answers });
    return (await chatOf(session))[0]!.split(":")[0];
  };
  expect([await run("touch a", ["allow-always"]), await run("touch a")]).toEqual(["allowed", "allowed"]);
  expect([await run("touch a b"), await run("touch a", [], { workdir: session.store.dir })]).toEqual([
    "refused",
    "refused",
  ]);
  await say(session, "/new");
  expect(await run("touch a")).toBe("refused");
  await session.configure({ allowAlwaysSeconds: 0.001 });
  expect([await run("touch a", ["allow-always"]), await run("touch a")]).toEqual(["allowed", "refused"]);
});

test("file changes, permissions and MCP calls are asked; any other elicitation is declined", async ({
  start,
  witness,
}) => {
  const notes = {
    command: process.execPath,
    args: [join(ROOT, "test", "fixtures", "notes-server.ts")],
    required: true,
  };
  const session = await start({ codexConfig: { "mcp_servers.notes": notes } });
  witness.plan({
    items: [
      {
        type: "custom_tool_call",
        call_id: "p",
        name: "apply_patch",
        input: "*** Begin Patch\n*** Add File: a.txt\n+new line\n*** End Patch",
      },
    ],
  });
  const patch = await askedBy(session);
  expect(patch.approval.detail).toMatch(/^add .*a\.txt\nnew line/);
  await patch.decide("allow-once");
  expect(readFileSync(join(session.store.workspace, "a.txt"), "utf8")).toBe("new line\n");

  for (const [answer, network] of [
    ["deny", null],
    ["allow-once", { enabled: true }],
  ] as const) {
    witness.plan({ call: { name: "request_permissions", args: { permissions: { network: { enabled: true } } } } });
    await session.submit("Go.", { answers: [answer] });
    expect(JSON.parse(lastOutput(witness.last))).toMatchObject({ permissions: { network }, scope: "turn" });
  }

  const wipe = { call: { name: "wipe", namespace: "mcp__notes", args: { note: "shopping" } } };
  witness.plan(wipe);
  await say(session, "Headless.");
  expect(lastOutput(witness.last)).not.toContain("wiped");
  witness.plan(wipe);
  const mcp = await askedBy(session);
  expect(JSON.parse(mcp.approval.detail)).toEqual({ server: "notes", tool: "wipe", arguments: { note: "shopping" } });
  await mcp.decide("allow-once");
  expect(lastOutput(witness.last)).toContain("wiped shopping");

  witness.plan({ call: { name: "sign", namespace: "mcp__notes", args: {} } });
  await session.submit("Go.", { answers: ["allow-once"] });
  expect(lastOutput(witness.last)).toContain("the form got: decline");
});

test("the next message answers a question instead of steering", async ({ start, witness }) => {
  const session = await start({ queueDebounceMs: 0 });
  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  const questions = ["colour", "name"].map((id) => ({ id, header: id, question: `Which ${id}?`, options }));
  const ask = { call: { name: "request_user_input", args: { questions } } };
  witness.plan(ask);
  const { turn } = await askedBy(session);
  await session.submit("2\r\nMiso", { attended: true });
  await turn;
  expect(JSON.parse(lastOutput(witness.last)).answers).toEqual({
    colour: { answers: ["Blue"] },
    name: { answers: ["Miso"] },
  });
  expect(await chatOf(session)).toEqual([
    "question: Which colour?",
    "answer: Blue",
    "question: Which name?",
    "answer: Miso",
    "final: reply 2",
  ]);
  expect(await sentParams(session, "turn/steer")).toEqual([]);

  witness.plan(ask);
  await say(session, "Headless.");
  expect(JSON.parse(lastOutput(witness.last)).answers).toEqual({});
});

test("/diagnostics writes its bundle, sends and shows nothing unless approved, and passes on Codex's refusal", async ({
  start,
}) => {
  const session = await start();
  const { threadId } = await say(session, "My key is sk-planted0123456789abcdefgh.");
  const unanswered = await say(session, "/diagnostics It forgot.");
  const denied = (await session.submit("/codex diagnostics", { answers: ["deny"] })).result as any;
  for (const { text } of [unanswered, denied])
    expect([text.includes("Nothing was sent"), text.includes(threadId)]).toEqual([true, false]);
  expect(await framesOf(session, "feedback/upload")).toEqual([]);

  const bundles = readdirSync(join(session.store.dir, "diagnostics")).map((name) =>
    readFileSync(join(session.store.dir, "diagnostics", name), "utf8"),
  );
  expect(bundles).toEqual([expect.stringMatching(/"version": 1.*My key is \[credential\].*It forgot/s)]);
  const { text } = (await session.submit("/diagnostics", { answers: ["allow-once"] })).result as any;
  expect([text, text.includes(threadId)]).toEqual([
    expect.stringContaining("sending feedback is disabled by configuration"),
    false,
  ]);
});

test("scripted: an approved upload names each thread and how to resume it", async ({ start, home }) => {
  const up = `return method === "feedback/upload" && tell({ id, result: { threadId: params.threadId } });`;
  const session = await start({ codexCommand: scriptedCodex(home, { up }) });
  const ids = [(await say(session, "One.")).threadId, (await say(session, "/new", "Two.")).threadId];
  const approved = async (command: string) =>
    ((await session.submit(command, { answers: ["allow-once"] })).result as any).text.match(
      /(?<=codex resume )[\w-]+/g,
    );
  expect(await approved("/diagnostics A note.")).toEqual(ids);
  expect(await approved("/codex diagnostics")).toEqual(ids.slice(1));
  expect((await sentParams(session, "feedback/upload"))[0]).toEqual({
    classification: "bug",
    threadId: ids[0],
    includeLogs: true,
    reason: "A note.",
  });
});
