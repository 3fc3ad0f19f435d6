import { randomUUID } from "node:crypto";
import { appendFileSync, chmodSync, cpSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { zstdCompressSync } from "node:zlib";
import { expect, vi } from "vitest";
import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { RULES } from "../../src/lifecycle/analysis/rules/index.ts";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { FollowedFile } from "../../src/lifecycle/formats/followed-file.ts";
import { Snapshots } from "../../src/lifecycle/formats/index/snapshots.ts";
import { parseTime } from "../../src/lifecycle/support/dates.ts";
import { ScanCache } from "../../src/lifecycle/workflows/scan/cache.ts";
import { SessionReader } from "../../src/lifecycle/workflows/scan/reader.ts";
import { Scan } from "../../src/lifecycle/workflows/scan/scan.ts";
import { tableOf } from "../../src/lifecycle/workflows/scan/table.ts";
import { at, fingerprintOf, item, jsonl, openStore, rollout, said, session, task, user } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { onThisThread } from "../support/scans.ts";
import {
  chat,
  codexTurn,
  mirrored,
  named,
  put,
  rolloutName,
  stateFolder,
  uselessCompaction,
  uuid,
} from "../support/state-folder.ts";

function scan(home: string, request: object = {}, signal = new AbortController().signal, start = onThisThread) {
  return new Scan({ folders: [join(home, "state")], ...request }, { home: join(home, "own"), signal }, start).run();
}
const idsIn = ({ sessions }) => sessions.map((each) => each.session).toSorted();

test("a state folder's sessions are paired with their rollouts, and its store is read in place", async ({ home }) => {
  const dir = join(home, "state");
  using store = stateFolder(dir);
  const copying = vi.spyOn(Snapshots.prototype, "copyDatabase");
  const first = await scan(home);
  expect(tableOf(first.sessions, {}).sessions).toMatchObject([
    { session: "broken", key: "agent:main:broken", compactions: 1, cacheHitRate: null },
    { session: "paired", format: "openclaw-store", turns: 2, pairedWith: [1, 2].map((n) => join(dir, rolloutName(n))) },
    { session: uuid(3), format: "codex-rollout", agent: "main" },
    { session: "old", agent: "ops", title: "The vault is ops/42.", lastActiveAt: Date.parse(at(2)) },
  ]);

  const second = await scan(home);
  expect(tableOf(second.sessions, {})).toEqual(tableOf(first.sessions, {}));
  expect([first.read, second.read, copying.mock.calls.length]).toEqual([4, 0, 0]);

  store.append("new", named("new", chat("Hello.")));
  expect(await scan(home)).toMatchObject({ read: 1, sessions: { length: 5 } });
  store.db.exec("UPDATE transcript_events SET event_json = replace(event_json, 'Nothing.', 'Rewritten.')");
  store.db.exec("UPDATE transcript_events SET event_json = replace(event_json, 'And now?', 'Rewritten?')");
  expect((await scan(home)).read).toBe(1);
  appendFileSync(join(dir, rolloutName(2)), jsonl(rollout(codexTurn("t4", 4000)).slice(1)));
  const grown = await scan(home);
  expect([grown.read, grown.sessions.find((each) => each.session === "paired")?.turns]).toEqual([1, 3]);
  copying.mockRestore();
});

test("each turn gets the counts of the turn that its reply names, whichever thread that was on", async ({ home }) => {
  const path = put(home, "chat.jsonl", session([...mirrored(2, "t2"), ...mirrored(1, "t1"), ...mirrored(1, "t3")]));
  const pairedWith = [
    put(home, "1.jsonl", rollout([...codexTurn("t1", 1000), ...codexTurn("t3", 3000)], { id: uuid(1) })),
    put(home, "2.jsonl", rollout(codexTurn("t2", 2000), { id: uuid(2) })),
  ];
  await using followed = new FollowedFile({ path, pairedWith }, home);
  const { turns } = conversationOf((await followed.readAll()).source);
  expect(turns.map(({ requests }) => requests[0].output?.usage?.input)).toEqual([2000, 1000, 3000]);
});

test("a renamed rollout is paired too, and one that cannot be read is listed", async ({ home }) => {
  const dir = join(home, "state");
  put(dir, "chat.jsonl", session([...mirrored(1, "t1"), ...mirrored(2, "t2")]));
  const renamed = put(dir, "thread.jsonl", rollout(codexTurn("t1", 1000), { id: uuid(1) }));
  const damaged = put(dir, rolloutName(2), "\0\0\0");
  for (const read of [1, 0]) {
    expect(await scan(home)).toMatchObject({
      read,
      sessions: [{ turns: 2, pairedWith: [renamed] }],
      unreadable: [{ path: damaged }],
    });
  }
});

test("what real folders have besides sessions", async ({ home }) => {
  const dir = join(home, "state");
  put(dir, "a/live.jsonl", `${jsonl(named("live", chat("Hello.")))}{"type":"mess`);
  put(dir, "a/packed.jsonl.deleted.2026-03-01.zst", zstdCompressSync(jsonl(named("packed", chat("Bye.")))));
  put(home, "moved/far.jsonl", named("far", chat("Hi.")));
  symlinkSync(join(home, "moved"), join(dir, "moved"));
  symlinkSync(dir, join(dir, "a", "loop"));
  symlinkSync(join(dir, "a", "live.jsonl"), join(dir, "again.jsonl"));
  symlinkSync(join(dir, "nothing"), join(dir, "dangling.jsonl"));
  for (const name of ["node_modules/x/s.jsonl", "a/live.jsonl.lock", "a/live.trajectory.jsonl", "._live.jsonl"])
    put(dir, name, chat("Not this."));
  put(dir, "history.jsonl", "");
  put(dir, "prompts.jsonl", [{ session_id: "1", text: "Hello." }, { session_id: "2" }]);
  put(dir, "openclaw.json", "{}");
  put(dir, "Thumbs.db", "\x01".repeat(600));
  using logs = new DatabaseSync(join(dir, "logs.sqlite"));
  logs.exec("CREATE TABLE logs (text)");
  put(dir, "garbage.jsonl", "garbage");
  put(dir, "empty.jsonl", "");
  put(dir, `${uuid(1)}.jsonl`, [{ text: "Hello." }]);
  put(dir, "newer.jsonl", session([user("Hello.")], 99));
  put(dir, "openclaw-agent.sqlite", `SQLite format 3\0${"x".repeat(2000)}`);

  const result = await scan(home);
  expect(idsIn(result)).toEqual(["far", "live", "packed"]);
  expect(result.sessions.find((each) => each.session === "live")).toMatchObject({
    path: join(dir, "a", "live.jsonl"),
    warnings: [expect.stringContaining("cut short")],
  });
  expect(result.unreadable.map(({ path, reason }) => `${path.slice(dir.length + 1)}: ${reason}`)).toEqual([
    expect.stringContaining(`${uuid(1)}.jsonl: it is JSON, but not`),
    "dangling.jsonl: it is not there, or is a link to nothing",
    "empty.jsonl: it is empty",
    expect.stringContaining("garbage.jsonl: it is not an OpenClaw session"),
    "newer.jsonl: the session has format 99; the newest known is 4",
    "openclaw-agent.sqlite: the file is damaged, or is not a database",
  ]);
  await expect(scan(home, { folders: [dir, join(home, "typo")] })).rejects.toThrow("typo: no such folder");
});

test.skipIf(!process.getuid?.())("what may not be read is listed", async ({ home }) => {
  put(home, "state/locked/s.jsonl", chat("Hello."));
  const locked = join(home, "state", "locked");
  const database = put(home, "state/other.sqlite", "");
  for (const path of [locked, database]) chmodSync(path, 0);
  const { unreadable } = await scan(home).finally(() => chmodSync(locked, 0o700));
  expect(unreadable).toEqual([locked, database].map((path) => ({ path, reason: "permission is denied" })));
});

test("a session in a store and an archive is listed once, but not two that only share an id", async ({ home }) => {
  const dir = join(home, "state");
  using _store = stateFolder(dir);
  const start = named("broken", uselessCompaction("Plan the release.")).slice(0, 3);
  const archive = put(dir, "agents/main/sessions/broken.jsonl.deleted.1", start);
  put(dir, "agents/main/sessions/broken.jsonl.reset.1", named("broken", chat("Something else.")));
  put(dir, "for-the-bug-report.jsonl", start);
  const { sessions } = await scan(home);
  const broken = sessions.filter((each) => each.session === "broken");
  expect(broken).toHaveLength(3);
  expect(broken.filter(({ copies }) => copies)).toMatchObject([{ format: "openclaw-store", copies: [archive] }]);
});

test("the cache holds no credential, and is dropped when it is damaged, newer, or of other rules", async ({ home }) => {
  const key = "sk-proj-0123456789abcdefghij";
  const path = put(home, "state/s.jsonl", uselessCompaction(`My key is ${key}`));
  const [own, file] = [join(home, "own"), join(home, "own", "scan.cache")];
  await scan(home, { search: "my key" });
  const sound = readFileSync(file, "utf8");
  expect(sound).toContain("My key is [credential]");
  expect(sound).not.toContain(key);
  expect((await scan(home)).sessions).toMatchObject([expect.not.objectContaining({ matches: expect.anything() })]);
  const versions = RULES.map(({ id, version }) => [id, version]);
  expect((await ScanCache.read(file, versions)).get(path)).toBeDefined();
  expect((await ScanCache.read(file, versions.slice(1))).get(path)).toBeUndefined();

  const spoilt = [
    sound.slice(0, -40),
    sound.replace('"turns":2', '"turns":7'),
    sound.replace(/"version":\d+/, '"version":99'),
    "\0",
    "",
  ];
  for (const content of spoilt) {
    put(own, "scan.cache", content);
    expect(await scan(home)).toMatchObject({ read: 1, sessions: [{ turns: 2 }] });
  }
  rmSync(path);
  await scan(home);
  expect(readFileSync(file, "utf8")).not.toContain("My key");
});

test("filters, totals and search", async ({ home }) => {
  using _store = stateFolder(join(home, "state"));
  const { sessions } = await scan(home);
  const rule = "empty-compaction";
  const listed = (filter: object) => idsIn(tableOf(sessions, filter));
  expect(listed({ rules: [rule] })).toEqual(["broken"]);
  expect(listed({ rules: [rule], muted: [rule] })).toEqual([]);
  expect(listed({ agents: ["ops"] })).toEqual(["old"]);
  expect(listed({ since: Date.parse(at(5)) })).toEqual(["broken"]);
  expect(listed({ until: Date.parse(at(0)) })).toEqual([]);
  const { rules } = tableOf(sessions, {});
  expect(rules[0]).toEqual({ id: rule, severity: "error", found: 1, ran: 4, skipped: 0, failed: 0 });
  expect(rules.find(({ id }) => id === "engine-error")).toMatchObject({ ran: 0, skipped: 4 });

  expect(tableOf((await scan(home, { search: "VAULT" })).sessions, {}).sessions).toMatchObject([
    { session: "old", matches: [{ turn: 1, role: "user", preview: "The vault is ops/42." }] },
  ]);
});

test("a row that is rewritten to the same length leaves the cache", async ({ home }) => {
  put(home, "state/openclaw.json", "{}");
  using store = openStore(join(home, "state", "openclaw-agent.sqlite"));
  // Every other row of the fixture is compressed.
  store.append("other", session([]));
  store.append("a", named("a", chat("The code is 4711.")));
  await scan(home);
  const cached = () => readFileSync(join(home, "own", "scan.cache"), "utf8");
  expect(cached()).toContain("4711");
  store.db.exec("UPDATE transcript_events SET event_json = replace(event_json, '4711', '####')");
  expect((await scan(home)).sessions).toContainEqual(expect.objectContaining({ title: "The code is ####." }));
  expect(cached()).not.toContain("4711");
});

test("a store is read whole while its gateway writes to it, and so is a backup that has only its log", async ({
  home,
}) => {
  using store = stateFolder(join(home, "state"));
  const writing = () => onThisThread(() => (store.append(randomUUID(), chat("Busy.")), false));
  const live = await scan(home, {}, undefined, writing);
  expect([idsIn(live), live.unreadable]).toEqual([expect.arrayContaining(["broken", "paired"]), []]);

  cpSync(join(home, "state"), join(home, "backup"), { recursive: true, filter: (name) => !name.endsWith("-shm") });
  const before = fingerprintOf(join(home, "backup/agents/main/agent"));
  expect(idsIn(await scan(home, { folders: [join(home, "backup")] }))).toContain("paired");
  expect(fingerprintOf(join(home, "backup/agents/main/agent"))).toEqual(before);
  expect(readdirSync(join(home, "own", "snapshots"))).toEqual([]);
});

test("it finds what inspect finds, though it counts tokens only where it must", async ({ home }) => {
  const prompt = Array.from({ length: 5000 }, (_, index) => `word${index}`).join(" ");
  const compacted = (...kept: object[]) => ({ type: "compacted", payload: { message: "", replacement_history: kept } });
  const lines = [
    ...task(said("user", prompt, "u1"), said("assistant", "Noted.")),
    ...task(compacted(item("user", prompt, "u1"))),
    ...task(compacted(item("user", "Short."))),
  ];
  const path = put(home, "state/r.jsonl", rollout(lines));
  const { report } = await inspect(path, {}, { home });
  expect(report.findings.map(({ rule }) => rule)).toContain("empty-compaction");
  expect((await scan(home)).sessions).toMatchObject([{ findings: report.findings, compactions: 2 }]);
});

test("a scan that is stopped keeps what it has read", async ({ home }) => {
  using _store = stateFolder(join(home, "state"));
  const stopping = new AbortController();
  const listing = vi.spyOn(SessionReader.prototype, "listStore").mockImplementation(() => {
    stopping.abort();
    throw stopping.signal.reason;
  });
  const result = await scan(home, {}, stopping.signal);
  listing.mockRestore();
  expect(result).toMatchObject({ interrupted: true, sessions: [{ session: "old" }], unreadable: [] });
  expect(await scan(home)).toMatchObject({ interrupted: false, read: 3, sessions: { length: 4 } });
});

test("a file that ends its reader costs only itself", async ({ home }) => {
  const fatal = put(home, "state/fatal.jsonl", chat("The largest, and so the first."));
  for (let index = 0; index < 20; index += 1) put(home, `state/${index}.jsonl`, chat("Hello."));
  const mortal = () => onThisThread(({ file }) => file?.path === fatal);
  expect(await scan(home, {}, undefined, mortal)).toMatchObject({ read: 20, unreadable: [{ path: fatal }] });
});

test.for([
  ["7d", "start", -7 * 86_400_000],
  ["1.5h", "end", -5_400_000],
  ["2026-03-01", "start", new Date(2026, 2, 1).getTime()],
  ["2026-03-01", "end", new Date(2026, 2, 2).getTime()],
  ["2026-03-01 09:00Z", "end", Date.UTC(2026, 2, 1, 9)],
  ...["7", "-7d", "Tuesday", "2026-02-30", "01/02/2026", "2026-03-01T25:00"].map((text) => [text, "start", undefined]),
] as [string, "start" | "end", number?][])("the time %s, at its %s", ([text, edge, time]) => {
  expect(parseTime(text, edge, 0)).toBe(time);
});
