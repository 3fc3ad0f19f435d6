import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { connectionTo, writeSupervision } from "../../src/lifecycle/runtime/session/supervision-settings.ts";
import { replay } from "../../src/lifecycle/workflows/replay/replay.ts";
import { archiveUnowned } from "../../src/lifecycle/workflows/supervision/archive.ts";
import { Supervisor } from "../../src/lifecycle/workflows/supervision/supervisor.ts";
import { escalated, lastOutput, ours, shell } from "../support/calls.ts";
import { framesOf, scriptedCodex, sentParams } from "../support/codex.ts";
import { say, test as base } from "../support/sessions.ts";
import { usersCodex } from "../support/users-codex.ts";

const test = base.extend<{
  codex: ReturnType<typeof usersCodex>;
  supervise: (settings?: object) => Promise<void>;
  supervisor: Supervisor;
}>({
  async codex({ home, witness }, provide) {
    const codex = usersCodex(home, witness.baseUrl);
    await provide(codex);
    await codex.close();
  },
  async supervise({ home, codex: { codexHome } }, provide) {
    await provide((settings) => writeSupervision(home, { enabled: true, nodes: [], codexHome, ...settings }));
  },
  async supervisor({ manager, supervise }, provide) {
    await supervise();
    await provide(new Supervisor(manager));
  },
});

const branch = (supervisor: Supervisor, { id }, setup = {}) =>
  supervisor.continueAsBranch({ threadId: id }, { ...DEFAULT_SETUP, ...setup });
const archive = (supervisor: Supervisor, { id }) => supervisor.archive({ threadId: id, nothingElseRunsIt: true });
const rowOf = async (supervisor: Supervisor, { id }, node?: string) =>
  (await supervisor.list({ node })).rows.find((row) => row.id === id);

test("supervision is off until switched on, and then uses the user's own Codex home", async ({
  home,
  manager,
  codex,
}) => {
  vi.stubEnv("HOME", home);
  vi.stubEnv("CODEX_HOME", "");
  await expect(new Supervisor(manager).list({})).rejects.toThrow("Supervision is off");

  await writeSupervision(home, { enabled: true, nodes: [] });
  await expect(connectionTo(home)).rejects.toThrow(`There is no Codex home at ${join(home, ".codex")}`);
  mkdirSync(join(home, ".codex"));
  expect((await connectionTo(home)).launch).toMatchObject({ env: { CODEX_HOME: join(home, ".codex") } });
  vi.stubEnv("CODEX_HOME", codex.codexHome);
  expect((await connectionTo(home)).id).toBe(codex.codexHome);
});

test("listing is paged and passive, and leaves out what is archived", async ({
  home,
  codex,
  supervise,
  supervisor,
}) => {
  const threads = await codex.store(...Array.from({ length: 27 }, (_unused, index) => [`Topic ${index}.`]));
  await archive(supervisor, threads[0]);
  const before = threads.slice(1).map(({ rollout }) => rollout());
  const heard = join(home, "heard");
  const up = `process.getBuiltinModule("fs").appendFileSync(${JSON.stringify(heard)}, method + " ")`;
  await supervise({ command: scriptedCodex(home, { up }) });

  const first = await supervisor.list({});
  const second = await supervisor.list({ cursor: first.nextCursor });
  expect([first.rows.length, second.rows.length, second.nextCursor]).toEqual([25, 1, undefined]);
  expect(new Set([...first.rows, ...second.rows].map(({ id }) => id))).toEqual(
    new Set(threads.slice(1).map(({ id }) => id)),
  );
  expect((await supervisor.list({ search: "Topic 13" })).rows).toMatchObject([
    { title: "Topic 13.", model: "gpt-5.5", activity: "unknown" },
  ]);
  expect(new Set(readFileSync(heard, "utf8").trim().split(" "))).toEqual(
    new Set(["initialize", "initialized", "thread/list"]),
  );
  expect(threads.slice(1).map(({ rollout }) => rollout())).toEqual(before);
});

test("a branch gets what was said, on the model that Codex chose, and its source is untouched", async ({
  home,
  manager,
  codex,
  supervisor,
  witness,
}) => {
  const reasoning = { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: "PRIVATE-THOUGHT" }] };
  const answer = { type: "message", role: "assistant", content: [{ type: "output_text", text: "It is 4711." }] };
  witness.plan(shell("echo TOOL-OUTPUT"), { items: [reasoning, answer] });
  const [source] = await codex.store(["Find the code.", "Thanks."]);
  const before = source.rollout();
  expect(String(before)).toMatch(/TOOL-OUTPUT.*PRIVATE-THOUGHT/s);

  codex.setModel("gpt-5.2", "other");
  const chat = await branch(supervisor, source, { model: "not-this-one" });
  const said = ["Find the code.", "It is 4711.", "Thanks.", "reply 3"];
  expect((await chat.store.mirror.messages()).map(({ content }: any) => content[0].text)).toEqual(said);
  expect((await supervisor.list({})).rows).toMatchObject([{ id: source.id, chatId: chat.id }]);

  witness.plan(ours("message", { action: "send", message: "On it." }), escalated("touch approved"), { text: "Done." });
  const { result: first } = await chat.submit("Go on.", { answers: ["allow-once"] });
  const { threadId } = first as any;
  expect(first).toMatchObject({ status: "completed" });
  expect(lastOutput(witness.requests.at(-2))).toMatch(/sent|delivered/i);
  expect(existsSync(join(chat.store.workspace, "approved"))).toBe(true);
  expect(witness.last).toMatchObject({ body: { model: "gpt-5.2" }, headers: { "x-provider": "other" } });
  expect(witness.last.texts().filter((text) => said.includes(text))).toEqual(said);
  expect(witness.last.all).not.toMatch(/TOOL-OUTPUT|PRIVATE-THOUGHT/);

  const sent = (await framesOf(chat, "thread/")).filter((frame) => "id" in frame && frame.method);
  expect(sent.map(({ method }) => method)).toEqual([
    "thread/fork",
    "thread/start",
    "thread/inject_items",
    "thread/archive",
  ]);
  expect(Object.keys(sent[0].params)).toEqual(["threadId", "lastTurnId", "excludeTurns"]);
  expect(sent[1].params).toMatchObject({ model: "gpt-5.2", modelProvider: "other", cwd: chat.store.workspace });
  expect(readdirSync(join(codex.codexHome, "archived_sessions")).join()).toContain(sent[3].params.threadId);
  expect(new Set((await supervisor.list({})).rows.map(({ id }) => id))).toEqual(new Set([source.id, threadId]));
  expect(await branch(supervisor, source)).toBe(chat);

  // After a restart and another default, Codex restores the thread's own pair.
  await manager.close();
  codex.setModel("gpt-5.5");
  const restarted = new SessionManager(home);
  const again = await restarted.open(chat.id);
  expect(await say(again, "And on.")).toMatchObject({ status: "completed", threadId });
  expect(witness.last).toMatchObject({ body: { model: "gpt-5.2" }, headers: { "x-provider": "other" } });
  const later = [...(await sentParams(again, "thread/resume")), ...(await sentParams(again, "turn/start"))];
  expect(later.map(({ threadId: id, model, modelProvider }) => [id, model, modelProvider])).toEqual(
    Array(3).fill([threadId, undefined, undefined]),
  );
  await restarted.close();
  expect(source.rollout().equals(before)).toBe(true);
  expect(existsSync(join(home, "codex", "sessions"))).toBe(false);
});

test("a supervised chat is locked, fails closed, and cannot be deleted until it is released", async ({
  home,
  manager,
  codex,
  supervise,
  supervisor,
  witness,
}) => {
  const [source] = await codex.store(["Hello."]);
  const chat = await branch(supervisor, source);
  const refusal = async () => {
    const requests = witness.requests.length;
    const { status, error } = await say(chat, "Anyone there?");
    expect([status, witness.requests.length]).toEqual(["failed", requests]);
    return error;
  };

  for (const state of ["pending", "committed"]) {
    await supervise({ enabled: false });
    expect(await refusal(), state).toContain("Supervision is off");
    mkdirSync(join(home, state));
    await supervise({ codexHome: join(home, state) });
    expect(await refusal(), state).toContain(`supervision now uses ${join(home, state)}`);
    symlinkSync(codex.codexHome, join(home, `${state}-link`));
    await supervise({ codexHome: join(home, `${state}-link`) });
    expect((await say(chat, "Back again.")).status).toBe("completed");
  }
  const { binding } = chat.store.state;
  await chat.store.bind({ ...binding, threadId: source.id } as any);
  expect(await refusal()).toContain("its binding names another thread");
  await chat.store.bind({ unusable: "it was lost" });
  expect(await refusal()).toContain("it was lost");
  await chat.store.bind(binding);

  for (const command of ["/model gpt-5.2", "/runtime openclaw"])
    await expect(chat.submit(command)).rejects.toThrow("locked in a supervised chat");
  await expect(chat.submit("/new")).rejects.toThrow("protects its binding");
  await expect(manager.delete(chat.id)).rejects.toThrow("protects its binding");
  const { branch: repeated, done } = await replay(manager, chat, 3);
  await done;
  expect(repeated.status).toMatchObject({ supervised: undefined, setup: { modelSource: "offline" } });

  await supervisor.release(chat.id);
  expect(await refusal()).toContain("its binding was released");
  await manager.delete(chat.id);
  expect((await supervisor.list({})).rows).toMatchObject([{ chatId: undefined }, { chatId: undefined }]);
});

test("a turn that another process is running is left out of a branch", async ({ codex, supervisor, witness }) => {
  const source = await codex.connect().thread();
  await source.say("Finished.");
  const held = Promise.withResolvers<void>();
  witness.plan({ hold: held.promise });
  const running = source.say("Still running.");
  await expect.poll(() => witness.requests.length).toBe(2);

  expect((await rowOf(supervisor, source))?.activity).toBe("unknown");
  const chat = await branch(supervisor, source);
  held.resolve();
  await running;
  expect((await say(chat, "Go on.")).status).toBe("completed");
  expect(witness.last.all).toContain("Finished.");
  expect(witness.last.all).not.toContain("Still running.");
});

test("an active source is neither branched nor archived, and its approval is left to its own client", async ({
  codex,
  supervise,
  supervisor,
  witness,
}) => {
  const url = await codex.listen();
  await supervise({ url });
  const client = codex.connect({ url });
  const [source, branched] = [await client.thread({ approvalPolicy: "on-request" }), await client.thread()];
  for (const thread of [source, branched]) await thread.say("Hello.");
  expect(await rowOf(supervisor, source)).toMatchObject({ activity: "idle", cannotArchive: undefined });
  const chat = await branch(supervisor, branched);

  const [asked, answered] = [Promise.withResolvers<void>(), Promise.withResolvers<object>()];
  witness.plan(escalated("echo APPROVED"), { hold: answered.promise });
  const turns = [source.say("Ask me.", () => (asked.resolve(), answered.promise))];
  await asked.promise;
  turns.push(branched.say("Keep busy."));
  await expect.poll(() => witness.requests.length).toBe(4);

  const why = "The thread is active";
  expect(await rowOf(supervisor, source)).toMatchObject({
    activity: "active",
    cannotContinue: why,
    cannotArchive: why,
  });
  await expect(branch(supervisor, source)).rejects.toThrow(why);
  await expect(archive(supervisor, source)).rejects.toThrow(why);
  expect(await rowOf(supervisor, branched)).toMatchObject({ activity: "active", cannotContinue: undefined });
  expect(await branch(supervisor, branched)).toBe(chat);

  answered.resolve({ decision: "accept" });
  await Promise.all(turns);
  expect(lastOutput(witness.last)).toContain("APPROVED");
  expect((await say(chat, "On the shared server.")).status).toBe("completed");
  await archive(supervisor, source);
  expect(await rowOf(supervisor, source)).toBeUndefined();
});

test("archiving needs confirmation, and no owner of the thread", async ({ codex, supervisor }) => {
  const [source] = await codex.store(["Hello."]);
  await expect(supervisor.archive({ threadId: source.id, nothingElseRunsIt: false })).rejects.toThrow("Confirm");
  const chat = await branch(supervisor, source);
  await expect(archive(supervisor, source)).rejects.toThrow("The chat “Hello.” holds the thread");

  const canonical = { id: (await say(chat, "Go on.")).threadId };
  await expect(archive(supervisor, canonical)).rejects.toThrow("holds the thread");
  await archive(supervisor, source);
  await expect(archive(supervisor, source)).rejects.toThrow("already archived");
  expect((await say(chat, "Without the source.")).status).toBe("completed");
  await supervisor.release(chat.id);
  await archive(supervisor, canonical);
  expect((await supervisor.list({})).rows).toEqual([]);
});

test("an active or owned descendant keeps its ancestor from being archived", async ({
  manager,
  codex,
  supervise,
  supervisor,
  witness,
}) => {
  const url = await codex.listen();
  await supervise({ url });
  const client = codex.connect({ url });
  const parent = await client.thread();
  const held = Promise.withResolvers<void>();
  witness.plan({ call: { name: "spawn_agent", namespace: "multi_agent_v1", args: { message: "Help." } } });
  // The child answers last. Were it to end during the parent's turn, Codex would tell the parent in a fourth request.
  const gates = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  witness.plan(...gates.map(({ promise }) => ({ wait: promise })));
  const delegating = parent.say("Delegate this.");
  await expect.poll(() => witness.requests.length).toBe(3);
  const ofParent = witness.requests.findLastIndex(({ all }) => all.includes("agent_id"));
  gates[ofParent - 1].resolve();
  await delegating;
  for (const gate of gates) gate.resolve();
  const { agent_id: threadId } = JSON.parse(lastOutput(witness.requests[ofParent]));
  const statusOf = async () => (await client.call("thread/read", { threadId })).thread.status.type;
  await expect.poll(async () => [witness.requests.length, await statusOf()]).toEqual([3, "idle"]);

  witness.plan({ hold: held.promise });
  await client.call("turn/start", { threadId, input: [{ type: "text", text: "More.", text_elements: [] }] });
  await expect.poll(statusOf).toBe("active");
  await expect(archive(supervisor, parent)).rejects.toThrow(`The descendant ${threadId} is active`);
  held.resolve();
  await expect.poll(statusOf).toBe("idle");
  expect((await supervisor.list({})).rows.map(({ id }) => id)).toEqual([parent.id]);

  const chat = await branch(supervisor, { id: threadId });
  await expect(archive(supervisor, parent)).rejects.toThrow(`holds the descendant ${threadId}`);
  await supervisor.release(chat.id);
  await manager.delete(chat.id);
  await archive(supervisor, parent);
  expect((await supervisor.list({})).rows).toEqual([]);
});

test("a paired node gives metadata only, and says why", async ({ codex, supervise, supervisor }) => {
  const url = await codex.listen();
  const source = await codex.connect({ url }).thread();
  await source.say("A private prompt.");
  await supervise({
    nodes: [
      { name: "build box", url },
      { name: "locked", url, tokenEnv: "TURNSCOPE_UNSET" },
    ],
  });

  const why = expect.stringContaining("metadata only");
  const row = await rowOf(supervisor, source, "build box");
  expect(row).toMatchObject({ activity: "idle", cannotContinue: why, cannotArchive: why });
  expect(JSON.stringify(row)).not.toContain("private");
  const there = { threadId: source.id, node: "build box" };
  await expect(supervisor.continueAsBranch(there, DEFAULT_SETUP)).rejects.toThrow("metadata only");
  await expect(supervisor.archive({ ...there, nothingElseRunsIt: true })).rejects.toThrow("metadata only");
  await expect(supervisor.list({ node: "locked" })).rejects.toThrow("TURNSCOPE_UNSET is not set");
});

// The real Codex cannot be made to list like this.
const idle = (id: string) => ({ id, status: { type: "idle" } });
test.for<[string, (page: number) => object]>([
  ["the index is locked", () => Promise.reject(new Error("the index is locked"))],
  ["runs in a cycle", (page) => ({ data: [idle(`child-${page}`)], nextCursor: "again" })],
  ["runs in a cycle", (page) => ({ data: [idle("child")], nextCursor: `page-${page}` })],
  ["runs in a cycle", () => ({ data: [idle("root")], nextCursor: null })],
  ["safety limit of 100 pages", (page) => ({ data: [idle(`child-${page}`)], nextCursor: `page-${page}` })],
])("a list of descendants that cannot be trusted refuses: %s", async ([cause, pageAt]) => {
  const methods: string[] = [];
  const lease: any = { call: async (method) => pageAt(methods.push(method)) };
  await expect(archiveUnowned(lease, "root", new Map())).rejects.toThrow(cause);
  expect(new Set(methods)).toEqual(new Set(["thread/list"]));
});
