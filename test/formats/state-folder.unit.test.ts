import { appendFileSync, chmodSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { expect, vi } from "vitest";
import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { timeline } from "../../src/lifecycle/analysis/views/timeline.ts";
import { searchFile } from "../../src/lifecycle/analysis/worker/file-search.ts";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { readWhole } from "../../src/lifecycle/app/commands/read-whole.ts";
import { trace } from "../../src/lifecycle/app/commands/trace.ts";
import { watchOnce } from "../../src/lifecycle/app/commands/watch.ts";
import { FollowedFile } from "../../src/lifecycle/formats/followed-file.ts";
import { versionOf } from "../../src/lifecycle/formats/index/snapshots.ts";
import { promptReportBeside } from "../../src/lifecycle/formats/openclaw/prompt-report.ts";
import { usualStateDirs } from "../../src/lifecycle/formats/openclaw/state-paths.ts";
import { Scan } from "../../src/lifecycle/workflows/scan/scan.ts";
import { writeFiles } from "../support/folders.ts";
import { startGateway, storeOf, summarizer } from "../support/gateway.ts";
import { assistant, event, jsonl, openStore, rollout, said, session, user } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { onThisThread } from "../support/scans.ts";
import { chat, codexTurn, mirrored, named, put, rolloutName, uuid } from "../support/state-folder.ts";

const around = (home: string) => ({ home: join(home, "ours"), signal: new AbortController().signal });
const scan = (home: string, folder = join(home, "state")) =>
  new Scan({ folders: [folder] }, around(home), () => onThisThread()).run();

/** What `scan` and `watch` each list, which must be the same. */
async function listed(home: string) {
  const [scanned, watched] = [await scan(home), await watchOnce(join(home, "state"), around(home))];
  const rows = ({ sessions }) => sessions.map(({ title, turns }) => `${title} ${turns}`).toSorted();
  expect([rows(watched), scanned.unreadable, watched.unreadable]).toEqual([rows(scanned), [], []]);
  return rows(scanned);
}

function storeIn(home: string) {
  mkdirSync(join(home, "state/agents/main/agent"), { recursive: true });
  return openStore(storeOf(join(home, "state"), "main"));
}

const entriesOf = (home: string, path: string) =>
  readWhole(path, {}, around(home), ({ source }) => timeline(conversationOf(source), { limit: 20 }).entries);

test("scan and inspect read the recorder's calls too, by the folder or by its store, and notice new ones", async ({
  home,
}) => {
  const state = join(home, "state");
  using gateway = startGateway(state, summarizer({ commitTurn: () => Promise.reject(new Error("Locked")) }));
  await gateway.turn("agent:main:main", "Hello", { thread: 1 });
  const store = storeOf(state, "main");
  const rules = ({ findings }) => findings.map(({ rule }) => rule);
  for (const path of [state, store]) {
    const found = [(await inspect(path, {}, around(home))).report, ...(await scan(home, path)).sessions].map(rules);
    expect(found).toEqual([0, 1].map(() => ["engine-error", "turn-not-committed"]));
  }
  renameSync(join(state, "turnscope"), join(home, "away"));
  expect((await scan(home)).sessions.map(rules)).toEqual([[]]);
});

test("sessions in cold storage and in the store's archives are read", async ({ home }) => {
  using store = storeIn(home);
  store.append("live", named("live", chat("Live")));
  const cold = named("cold", chat("Cold")).map((entry) => ({
    kind: "event",
    row: { event_json: JSON.stringify(entry) },
  }));
  put(home, "state/agents/main/sessions/cold/ab.jsonl.zst", zstdCompressSync(jsonl([{ kind: "header" }, ...cold])));
  store.db.exec(`CREATE TABLE session_transcript_cold_archives (session_id, archive_name, event_count, archive_blob);
    INSERT INTO session_transcript_cold_archives VALUES ('cold', 'ab.jsonl.zst', 3, NULL);
    CREATE TABLE session_transcript_archives (session_id, session_key, encoding, archive_blob, created_at)`);
  store.db
    .prepare("INSERT INTO session_transcript_archives VALUES ('gone', 'agent:main:x', 'zstd', ?, 1)")
    .run(zstdCompressSync(jsonl(named("gone", chat("Deleted")))));
  expect(await listed(home)).toEqual(["Cold 1", "Deleted 1", "Live 1"]);
});

test("a session that was rewound is listed once, under its label if it has one", async ({ home }) => {
  using store = storeIn(home);
  store.append("old", named("old", chat("Hello")));
  store.append("new", named("new", chat("Hello")));
  store.db.exec("UPDATE session_nodes SET session_key = 'agent:main:main'");
  expect((await scan(home)).sessions).toMatchObject([{ session: "new" }]);
  expect(await listed(home)).toEqual(["Hello 1"]);
  store.db.exec("ALTER TABLE session_nodes ADD label; UPDATE session_nodes SET label = 'The move'");
  expect(await listed(home)).toEqual(["The move 1"]);
});

test("calls that share an id each have their own result", async ({ home }) => {
  const call = (path: string) => ({ type: "toolCall", id: "0", name: "read", arguments: { path } });
  const result = (text: string) => ({
    type: "message",
    message: { role: "toolResult", toolCallId: "0", toolName: "read", content: [{ type: "text", text }] },
  });
  const asking = assistant("", { content: ["a", "b", "c"].map(call), stopReason: "toolUse" });
  const turn = (...results: string[]) => [user("Read"), asking, ...results.map(result), assistant("Done.")];
  const read = (...entries: object[]) => {
    writeFiles(home, { "s.jsonl": jsonl(session([...entries, user("Thanks"), assistant("Welcome.")])) });
    return inspect(join(home, "s.jsonl"), {}, around(home));
  };
  expect((await read(...turn("A", "B", "C"))).report.findings).toEqual([]);
  const pairs = await readWhole(join(home, "s.jsonl"), {}, around(home), ({ source }) =>
    conversationOf(source)
      .turns[0].steps("tool-call")
      .map(({ input, output }) => input.arguments.path + output.content[0].text),
  );
  expect(pairs).toEqual(["aA", "bB", "cC"]);
});

test("what the config moves is found, and so are a topic's file and a reverted thread's rollouts", async ({ home }) => {
  vi.stubEnv("CODEX_HOME", join(home, "codex"));
  writeFiles(home, {
    "state/openclaw.json": {
      session: { store: join(home, "moved", "{agentId}", "sessions.json") },
      agents: { entries: { main: { agentDir: join(home, "agent") } } },
      plugins: { entries: { codex: { config: { appServer: { homeScope: "user" } } } } },
    },
    "agent/.keep": "",
  });
  using store = openStore(join(home, "agent", "openclaw-agent.sqlite"));
  store.append("a", named("a", session([...mirrored(1, "t1"), ...mirrored(1, "t2")])));
  const name = rolloutName(1).replace(/.*codex-home/, "codex");
  put(home, name, rollout(codexTurn("t1", 1000), { id: uuid(1) }));
  put(
    home,
    name.replace(".jsonl", `_${uuid(9)}.jsonl`),
    rollout([event("other"), ...codexTurn("t2", 2000)], { id: uuid(1) }),
  );
  put(home, "moved/main/b-topic-1712345678.123456.jsonl", named("b", chat("Topic")));
  expect(await listed(home)).toEqual(["Go on. 2", "Topic 1"]);
  const { status } = await inspect(join(home, "state"), { session: "a" }, around(home));
  expect(status.pairedTurns).toBe(2);
});

test("a followed session reads on when only its rollout has grown", async ({ home }) => {
  writeFiles(home, { "state/openclaw.json": {} });
  const path = put(
    home,
    "state/agents/main/sessions/a.jsonl",
    named("a", session([...mirrored(1, "t1"), ...mirrored(1, "t2")])),
  );
  const lines = rollout([...codexTurn("t1", 1000), ...codexTurn("t2", 2000)], { id: uuid(1) });
  const thread = put(home, `state/${rolloutName(1)}`, lines.slice(0, -5));
  await using followed = new FollowedFile({ path }, join(home, "ours"));
  const file = await followed.readAll();
  expect(file.status.pairedTurns).toBe(1);

  appendFileSync(thread, jsonl(lines.slice(-5)));
  expect(await followed.readAll()).toBe(file);
  expect(file.status.pairedTurns).toBe(2);
});

test("OpenClaw's report on a session is read again once its list has changed", ({ home }) => {
  const reportWith = (chars: number) => {
    const systemPromptReport = { systemPrompt: { chars }, skills: {}, tools: {} };
    writeFiles(home, { "sessions.json": { other: { sessionId: "b" }, main: { sessionId: "a", systemPromptReport } } });
    return promptReportBeside(join(home, "a.jsonl"), "a");
  };
  expect([reportWith(900), reportWith(12_000)]).toEqual([900, 12_000].map((chars) => [{ kind: "openclaw", chars }]));
});

test("the usual state folders follow OPENCLAW_HOME, its profiles and its former name", ({ home }) => {
  vi.stubEnv("OPENCLAW_STATE_DIR", "").stubEnv("OPENCLAW_HOME", home);
  writeFiles(home, { ".clawdbot/openclaw.json": {}, ".openclaw-work/openclaw.json": {} });
  expect(usualStateDirs()).toEqual([".clawdbot", ".openclaw-work"].map((name) => join(home, name)));
  vi.stubEnv("OPENCLAW_PROFILE", "work");
  expect(usualStateDirs()).toEqual([join(home, ".openclaw-work")]);
});

test("each turn has its kind, and a title is the person's words or the job's name", async ({ home }) => {
  const envelope = 'Conversation info (untrusted metadata):\n```json\n{"id": 1}\n```\n\n[Thu 2026-03-01 09:00 UTC] ';
  const prompts = [
    "[OpenClaw heartbeat poll]",
    "[cron:1 nightly] Check.",
    "Pre-compaction memory flush.",
    `${envelope}Hello`,
  ];
  const talk = (all: string[]) => session(all.flatMap((prompt) => [user(prompt), assistant("Yes.")]));
  const path = put(home, "state/agents/main/sessions/a.jsonl", named("a", talk(prompts)));
  put(home, "state/agents/main/sessions/b.jsonl", named("b", talk([prompts[1]])));
  expect((await entriesOf(home, path)).map(({ turnKind }) => turnKind)).toEqual([
    "heartbeat",
    "cron",
    "memory-flush",
    "chat",
  ]);
  expect(await listed(home)).toEqual(["Hello 4", "nightly 1"]);
});

test("a turn that failed on Codex says why, though the transcript has only its prompt", async ({ home }) => {
  const prompt = {
    type: "message",
    message: { role: "user", content: "Go.", __openclaw: { mirrorIdentity: "t2:prompt" } },
  };
  const path = put(home, "state/agents/main/sessions/a.jsonl", session([...mirrored(1, "t1"), prompt]));
  const failed = [
    event("task_started", { turn_id: "t2" }),
    said("user", "Go."),
    event("task_complete", { error: { message: "Too long" } }),
  ];
  put(home, `state/${rolloutName(1)}`, rollout([...codexTurn("t1", 1000), ...failed], { id: uuid(1) }));
  expect((await entriesOf(home, path)).at(-1)).toMatchObject({ turn: 2, status: "failed", error: "Too long" });
});

test("only a compaction that was asked for is /compact", async ({ home }) => {
  const compaction = { type: "compaction", summary: "So far." };
  const answer = assistant("Compacted.", { model: "gateway-injected" });
  const path = put(
    home,
    "s.jsonl",
    session([user("A"), assistant("B"), compaction, user("C"), assistant("D"), compaction, user("/compact"), answer]),
  );
  expect((await entriesOf(home, path)).map(({ text }) => text)).toEqual(["A", "Compaction", "C", "/compact"]);
});

test("a trace follows a key into its earlier sessions, and a search covers all of a store's", async ({ home }) => {
  using store = storeIn(home);
  store.append("old", named("old", chat("The vault is ops/42.")));
  store.append("new", named("new", chat("Where is the vault?")));
  store.db.exec("UPDATE session_nodes SET session_key = 'agent:main:main'");
  const path = storeOf(join(home, "state"), "main");
  expect(await trace("ops/42", path, { session: "agent:main:main" }, around(home))).toMatchObject({
    events: [{ state: "gone", turn: 1, lastTurn: 1 }],
    earlier: { session: "old", events: [{ state: "present" }] },
  });
  const found = await searchFile({ path }, join(home, "snapshots"), { text: "vault", limit: 9 });
  expect(found.map((match) => match.session)).toEqual(["new", "old"]);
});

test("a trace follows a file back to the one that a reset archived, and to no other", async ({ home }) => {
  const lines = named("new", chat("Where is the vault?"));
  const archivedAt = (ms: number) => new Date(Date.parse(lines[1].timestamp) - ms).toISOString().replaceAll(":", "-");
  const path = put(home, "new.jsonl", lines);
  put(home, `other.jsonl.reset.${archivedAt(3_600_000)}`, named("other", chat("The vault is ops/42, or ops/7.")));
  put(home, `old.jsonl.reset.${archivedAt(2000)}`, named("old", chat("The vault is ops/42.")));
  expect(await trace("ops/42", path, {}, around(home))).toMatchObject({
    events: [{ state: "gone", cause: "Lost in the reset that ended old" }],
    earlier: { session: "old" },
  });
  expect(await trace("ops/7", path, {}, around(home))).toMatchObject({ events: [], earlier: undefined });
});

test("what an earlier session had is unknown on a thread whose rollout is gone", async ({ home }) => {
  using store = storeIn(home);
  store.append("old", named("old", chat("The vault is ops/42.")));
  store.append("new", named("new", session(mirrored(1, "t1"))));
  store.db.exec("UPDATE session_nodes SET session_key = 'agent:main:main'");
  const { events } = await trace("ops/42", join(home, "state"), { session: "new" }, around(home));
  expect(events).toMatchObject([{ state: "unknown" }]);
});

test("a store has changed when its log was written to, and not when a reader has set the log's owner", async ({
  home,
}) => {
  using gateway = startGateway(join(home, "state"), summarizer());
  await gateway.turn("agent:main:main", "Hello", { thread: 1 });
  const store = storeOf(join(home, "state"), "main");
  const before = versionOf(store);
  await scan(home);
  chmodSync(`${store}-wal`, 0o600);
  expect(versionOf(store)).toBe(before);
  await gateway.turn("agent:main:main", "Again", { thread: 1 });
  expect(versionOf(store)).not.toBe(before);
});
