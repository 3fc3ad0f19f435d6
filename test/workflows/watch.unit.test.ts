import { cpSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, vi } from "vitest";
import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { traceOf } from "../../src/lifecycle/analysis/views/trace.ts";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { watchOnce } from "../../src/lifecycle/app/commands/watch.ts";
import { FollowedFile } from "../../src/lifecycle/formats/followed-file.ts";
import { placesIn } from "../../src/lifecycle/formats/spool/records.ts";
import { removePayloads, spentPayloadsOf } from "../../src/lifecycle/workflows/watch/layers.ts";
import { Watcher } from "../../src/lifecycle/workflows/watch/watcher.ts";
import { startCollector } from "../support/collector.ts";
import { idOf, startGateway, storeOf, summarizer } from "../support/gateway.ts";
import { assistant, fingerprintOf, jsonl, session, user } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { put, stateFolder } from "../support/state-folder.ts";

const [MAIN, OPS] = ["agent:main:main", "agent:ops:main"];
const VAULT = "The deploy key is in vault path ops/42.";
const around = (home: string) => ({ home: join(home, "ours"), signal: new AbortController().signal });

/** `news` polls, and returns what has been told since it was last called. */
async function startWatch(home: string) {
  const told: string[] = [];
  const watcher = new Watcher(home, around(home), {
    onEnded: ({ session: { agent }, entry: { root } }) =>
      told.push(`${agent} ${root.kind}${root.turn ? ` ${root.turn}` : ""}`),
    onFinding: ({ session: { agent }, finding }) =>
      finding.severity !== "info" && told.push(`${agent} ${finding.rule}`),
  });
  await watcher.poll();
  return Object.assign(watcher, { news: async () => (await watcher.poll(), told.splice(0)) });
}

async function open(home: string, path = home, key?: string) {
  const file = new FollowedFile({ path, session: key }, join(home, "ours"));
  await file.readAll();
  return Object.defineProperty(file, "conversation", { get: () => conversationOf(file.current.source) }) as any;
}

describe("the state folder alone", () => {
  test("tells of each turn once it has ended, for several agents, and of nothing that was there before", async ({
    home,
  }) => {
    using gateway = startGateway(home);
    await gateway.turn(MAIN, "Before the watch");
    await using watch = await startWatch(home);
    expect(await watch.news()).toEqual([]);

    const reply = Promise.withResolvers();
    const slow = gateway.turn(MAIN, "Slow", { hold: reply.promise });
    await gateway.turn(OPS, "Quick", { thread: 1 });
    expect(await watch.news()).toEqual(["ops turn 1"]);
    expect(watch.rows.map(({ key, isRunning }) => [key, isRunning])).toEqual([
      [OPS, false],
      [MAIN, true],
    ]);
    reply.resolve(undefined);
    await slow;
    gateway.command(MAIN, "/status", "All is well.");
    expect(await watch.news()).toEqual(["main turn 2", "main command"]);
    expect([await watch.news(), await watch.poll(), watch.rows[0].key]).toEqual([[], false, MAIN]);
  });

  test.for([undefined, 1])(
    "a finding is told once, also when it began before the watch (thread %s)",
    async (thread, { home }) => {
      using gateway = startGateway(home);
      const fail = () => gateway.turn(MAIN, "Hello?", { fails: "400 Bad image", thread });
      await fail().then(fail);
      await using watch = await startWatch(home);
      await watch.news();
      await fail();
      expect(await watch.news()).toEqual(["main turn 3", "main dead-session"]);
      expect(watch.rows[0].read?.findings[0].message).toContain("400 Bad image");
      await fail();
      expect(await watch.news()).toEqual(["main turn 4"]);
    },
  );

  test("survives the gateway's restart, a damaged store and a rewritten transcript, and writes nothing", async ({
    home,
  }) => {
    {
      using gateway = startGateway(home);
      await gateway.turn(MAIN, "One");
    }
    put(home, "agents/bad/agent/openclaw-agent.sqlite", "Not a database. ".repeat(100));
    const stopped = fingerprintOf(dirname(storeOf(home, "main")));
    await using watch = await startWatch(home);
    await watch.news();
    expect(fingerprintOf(dirname(storeOf(home, "main")))).toEqual(stopped);
    expect([watch.problems, watch.rows[0].read?.turns]).toEqual([
      [expect.stringContaining("bad/agent/openclaw-agent.sqlite cannot be read")],
      1,
    ]);

    using gateway = startGateway(home);
    await gateway.turn(MAIN, "Two");
    expect(await watch.news()).toEqual(["main turn 2"]);
    gateway.store(MAIN).exec(`UPDATE transcript_events SET event_json = replace(event_json, 'One', 'Uno');
      INSERT INTO transcript_rewrite_watermarks VALUES ('${idOf(MAIN)}', 'second')`);
    expect([await watch.news(), watch.rows[0].read?.title]).toEqual([[], "Uno"]);
    gateway.store(MAIN).exec("DELETE FROM transcript_events");
    expect([await watch.news(), watch.rows]).toEqual([[], []]);
  });

  test("follows sessions that are kept as files, and reads a backup whose rows are all in its log", async ({
    home,
  }) => {
    const path = put(home, "agents/old/sessions/abc.jsonl", session([user("One"), assistant("Yes")]));
    await using watch = await startWatch(home);
    writeFileSync(path, jsonl(session([user("One"), assistant("Yes"), user("Two"), assistant("Yes")])));
    await expect.poll(watch.news).toEqual(["old turn 2"]);

    using _store = stateFolder(join(home, "live"));
    cpSync(join(home, "live"), join(home, "backup"), { recursive: true, filter: (name) => !name.endsWith("-shm") });
    const { sessions } = await watchOnce(join(home, "backup"), around(home));
    expect(
      sessions.map(({ sessionId, turns, compactions, findings }) => [sessionId, turns, compactions, findings[0]?.rule]),
    ).toEqual([
      ["broken", 2, 1, "empty-compaction"],
      ["paired", 2, 0, undefined],
    ]);
  });

  test("goes on after a file was rewritten in place, and tells the first turns after a rotation", async ({ home }) => {
    const chat = (...texts: string[]) => session(texts.flatMap((text) => [user(text), assistant("Yes")]));
    const path = put(home, "agents/old/sessions/abc.jsonl", chat("One", "Two"));
    await using watch = await startWatch(home);
    writeFileSync(path, jsonl(chat("One", "Two", "Three")));
    await expect.poll(watch.news).toEqual(["old turn 3"]);
    writeFileSync(path, jsonl(chat("Redacted, and so longer", "Two", "Three", "Four")));
    await expect.poll(watch.news).toEqual(["old turn 4"]);

    renameSync(path, `${path}.reset.1`);
    const anew = chat("Anew", "And more").map((entry) => ({ ...entry, timestamp: new Date().toISOString() }));
    writeFileSync(path, jsonl(anew));
    await expect.poll(watch.news).toEqual(["old turn 1", "old turn 2"]);
    expect([watch.problems, watch.rows[0].problem]).toEqual([[], undefined]);
  });

  test("the store, the store with its rollouts and the folder give one reading of commands and compactions", async ({
    home,
  }) => {
    using gateway = startGateway(home);
    for (const thread of [1, 2, 2]) await gateway.turn(MAIN, `On thread ${thread}`, { thread });
    await gateway.compact(MAIN, 2);
    await gateway.turn(MAIN, "After", { thread: 2 });

    const store = storeOf(home, "main");
    const rollouts = join(dirname(store), "codex-home/sessions/2026/03/01");
    const pair = readdirSync(rollouts).map((name) => join(rollouts, name));
    expect((await inspect(pair[1], {}, around(home))).report.compactions).toMatchObject([{ turn: 2 }]);
    const readings = [
      await inspect(store, {}, around(home)),
      await inspect(store, { pair }, around(home)),
      await inspect(home, {}, around(home)),
    ];
    expect(
      readings.map(({ report, status }) => [
        report.compactions.map(({ turn, audits }) => [turn, audits.length]),
        report.contextMessageCount,
        status.pairedTurns,
      ]),
    ).toEqual([
      [[[3, 1]], 9, 4],
      [[[3, 1]], 9, 4],
      [[[3, 1]], 9, 4],
    ]);
  });

  test("a new turn leaves the earlier ones the objects that they were, though its prompt's row is rewritten", async ({
    home,
  }) => {
    const assembled = Promise.withResolvers<object>();
    const assemble = vi.fn().mockResolvedValueOnce({ messages: [] }).mockReturnValue(assembled.promise);
    using gateway = startGateway(home, summarizer({ assemble }));
    await gateway.turn(MAIN, "One", { thread: 1 });
    await using file = await open(home);
    const [first] = file.conversation.turns;
    expect(await file.advance()).toBe(false);
    const second = gateway.turn(MAIN, "Two", { thread: 1 });
    await expect.poll(() => file.advance()).toBe(true);
    assembled.resolve({ messages: [] });
    await second;
    expect(await file.advance()).toBe(true);
    expect([file.current.status.messageCount, file.current.status.pairedTurns]).toEqual([4, 2]);
    expect(file.conversation.turns.map((turn) => turn === first)).toEqual([true, false]);
  });
});

describe("with the recorder", () => {
  test.for([undefined, 1])(
    "a summary that leaks past /new is named as it happens (thread %s)",
    async (thread, { home }) => {
      using gateway = startGateway(home, summarizer());
      await using watch = await startWatch(home);
      await gateway.turn(MAIN, VAULT, { thread });
      await gateway.compact(MAIN, thread);
      await gateway.turn(MAIN, "Go on.", { thread });
      await gateway.reset(MAIN);
      expect(await watch.news()).toEqual(["main turn 1", "main compaction", "main turn 2", "main command"]);
      await gateway.turn(MAIN, "Hello.", { thread: thread && 2 });
      expect(await watch.news()).toEqual(["main turn 3", "main history-after-reset"]);

      const { report } = await inspect(home, {}, around(home));
      expect(report.compactions[0].audits.map(({ backend }) => backend)).toEqual([
        "engine",
        ...(thread ? ["codex-app-server"] : []),
      ]);
      expect(report.rules).toContainEqual({ id: "failure-only-logged", status: "skipped", missing: ["host"] });
    },
  );

  test("a spool that was copied away opens alone, with the same finding", async ({ home }) => {
    using gateway = startGateway(join(home, "server"), summarizer());
    await gateway.turn(MAIN, VAULT);
    await gateway.compact(MAIN);
    await gateway.reset(MAIN);
    await gateway.turn(MAIN, "Hello.");
    const { spool } = placesIn(join(home, "server"));
    const copy = put(
      home,
      "incident.txt",
      readFileSync(join(spool, readdirSync(spool)[0]), "utf8").replaceAll("\n", "\r\n"),
    );

    const { report } = await inspect(copy, {}, around(home));
    expect(report).toMatchObject({ format: "turnscope-spool", warnings: [], compactions: [{ turn: 1 }] });
    expect(report.findings.map(({ rule, turn }) => [rule, turn])).toEqual([["history-after-reset", 2]]);
  });

  test("an engine's faults are its own, and a gateway that dies in a turn is none of them", async ({
    home,
    onTestFinished,
  }) => {
    const commit = Promise.withResolvers<never>();
    const assemble = vi
      .fn()
      .mockRejectedValueOnce(new Error("The index is locked"))
      .mockResolvedValueOnce({ messages: [null] });
    using gateway = startGateway(home, summarizer({ assemble }));
    using dying = startGateway(home, summarizer({ commitTurn: () => commit.promise }));
    await using watch = await startWatch(home);
    await gateway.turn(MAIN, "One");
    await gateway.turn(MAIN, "Two");
    expect(await watch.news()).toEqual(["main turn 1", "main turn 2", "main engine-error", "main invalid-shape"]);

    void dying.turn(OPS, "Never committed");
    await vi.waitFor(() => expect(dying.store(OPS).prepare("SELECT * FROM transcript_events").all()).toHaveLength(3));
    expect(await watch.news()).toEqual([]);
    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime(Date.now() + 3_600_000);
    expect(await watch.news()).toEqual(["ops turn 1"]);
  });

  test("a text is followed through the assemblies", async ({ home }) => {
    using gateway = startGateway(home, summarizer());
    for (const prompt of ["Hello there.", VAULT]) await gateway.turn(MAIN, prompt);
    await gateway.compact(MAIN);
    await gateway.turn(MAIN, "Where is the key?");
    await using file = await open(home);
    expect(
      traceOf(file.conversation, { text: "ops/42" }).events.map(({ state, cause }) => `${state}: ${cause}`),
    ).toEqual(["present: First said in a user message", "gone: Lost in the engine's compaction after turn 2"]);
  });
});

test("Codex's trace gives a turn its request, masked, until it is cleared", async ({ home }) => {
  using gateway = startGateway(home);
  await gateway.turn(MAIN, "Use sk-proj-abcdefghij0123456789abcdefghij", { thread: 1, traced: true });
  const requestIn = (file) => file.conversation.turns[0].requests[0].input;
  await using file = await open(home);
  expect(requestIn(file).body).toMatchObject({
    instructions: "You are Codex.",
    input: [{ content: [{ text: "Use [credential]" }] }],
  });

  expect((await spentPayloadsOf(home)).paths).toEqual([]);
  const { trace } = placesIn(home);
  for (const name of readdirSync(trace, { recursive: true, encoding: "utf8" })) utimesSync(join(trace, name), 0, 0);
  await removePayloads((await spentPayloadsOf(home)).paths);
  await using later = await open(home);
  expect([requestIn(file).body.instructions, requestIn(later).missing]).toEqual([
    "You are Codex.",
    "its payload is no longer in Codex's trace",
  ]);
  rmSync(trace, { recursive: true });
  expect(await later.advance()).toBe(true);
});

test("a compaction is told once, though the recorder has it before the transcript does", async ({ home }) => {
  using gateway = startGateway(home, summarizer());
  await gateway.turn(MAIN, VAULT);
  await using watch = await startWatch(home);
  await watch.news();
  await gateway.compact(MAIN, undefined, async () => expect(await watch.news()).toEqual(["main compaction"]));
  await gateway.turn(MAIN, "And now?");
  expect(await watch.news()).toEqual(["main turn 2"]);
});

test("a request that a reset has changed is not blamed on the engine", async ({ home }) => {
  using model = await startCollector();
  const assemble = async ({ messages }) => ({
    messages: [{ role: "user", content: `Notes on ${messages.length} messages` }, ...messages],
    estimatedTokens: 100,
  });
  using gateway = startGateway(home, summarizer({ assemble }), model.url);
  await gateway.turn(MAIN, VAULT);
  await gateway.turn(MAIN, "And now?");
  await gateway.reset(MAIN);
  await gateway.turn(MAIN, "Hello");
  const { findings } = (await inspect(home, {}, around(home))).report;
  expect(findings.filter(({ rule }) => rule === "unstable-prefix")).toMatchObject([{ turn: 2, count: 1 }]);
});
