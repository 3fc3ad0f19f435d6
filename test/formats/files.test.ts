import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import fc from "fast-check";
import { expect } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import type { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import {
  assistant,
  at,
  branchExport,
  counted,
  event,
  fingerprintOf,
  htmlExport,
  INCIDENT,
  item,
  jsonl,
  openStore,
  rollout,
  said,
  session,
  task,
  user,
  write,
} from "../support/histories.ts";
import { say, test } from "../support/sessions.ts";

/** A file's status, with the context after its last turn and the fates in each of its audits. */
async function read(manager: SessionManager, path: string, more = {}) {
  const opened = await manager.files.open({ path, ...more });
  await expect.poll(() => manager.files.get(opened.id)?.progress, { timeout: 30_000 }).toBeUndefined();
  const file = manager.files.get(opened.id)!;
  expect(file.problem).toBeUndefined();
  const { entries } = await manager.query(file.id, "timeline", { limit: 1000 });
  const id = entries.findLast(({ kind }) => kind === "turn")!.id;
  const { rows } = await manager.query(file.id, "rows", { list: "transcript", id, limit: 500 });
  const audits = (await manager.query(file.id, "compactions", undefined)).flatMap((each) => each.audits);
  const fates = audits.map(async ({ spanId }) =>
    (await manager.query(file.id, "auditEntries", { spanId })).map(({ fate, preview }) => `${fate}: ${preview}`),
  );
  return { ...file, entries, audits, context: rows.map(({ preview }) => preview), fates: await Promise.all(fates) };
}

test("one session reads alike in each form and however it was saved, and nothing beside it changes", async ({
  manager,
  home,
}) => {
  const dir = join(home, "theirs");
  mkdirSync(dir);
  using store = openStore(join(dir, "store"));
  store.append("s1", INCIDENT);
  const text = jsonl(INCIDENT);
  const [half, rest] = [jsonl(INCIDENT.slice(0, 4)), jsonl(INCIDENT.slice(4))];
  const version1 = INCIDENT.map(({ id: _id, parentId: _parent, version: _version, firstKeptEntryId, ...entry }) =>
    firstKeptEntryId ? { ...entry, firstKeptEntryIndex: 3 } : entry,
  );
  const forms = {
    "openclaw-store": [join(dir, "store")],
    "openclaw-html": [write(dir, "a", htmlExport(INCIDENT))],
    "openclaw-branch": [write(dir, "b", branchExport(INCIDENT))],
    "openclaw-session": [
      write(dir, "windows", `\uFEFF${text.replaceAll("\n", "\r\n\r\n")}`),
      write(dir, "unended", text.trimEnd()),
      write(dir, "unknown", `${half}{"type":"from_the_future","id":"x","parentId":"e3"}\n${rest}`),
      write(dir, "zstd", Buffer.concat([zstdCompressSync(half), zstdCompressSync(rest)])),
      write(dir, "version1", version1),
      ...[2, 4].map((version) => write(dir, `version${version}`, INCIDENT.with(0, { ...INCIDENT[0], version }))),
    ],
  };
  // A reader in the writer's own process shares its index, and so marks it. The scan command's test covers that file.
  const fingerprint = () => fingerprintOf(dir).filter((line) => !line.startsWith("store-shm"));
  const before = fingerprint();

  const { context, fates } = await read(manager, write(home, "clean", text));
  expect(context).toHaveLength(7);
  expect(fates[0].filter((fate) => !fate.startsWith("kept"))).toEqual([
    "dropped: The deploy key is in vault path ops/42.",
    "dropped: Noted.",
    "added: A deploy is planned.",
  ]);
  for (const [format, paths] of Object.entries(forms)) {
    for (const path of paths)
      expect(await read(manager, path), path).toMatchObject({ format, context, fates, messageCount: 8, warnings: [] });
  }
  expect(fingerprint()).toEqual(before);
  await manager.files.closeAll();
  expect(readdirSync(join(home, "snapshots"))).toEqual([]);
});

test("the context follows the active branch, a leaf entry and a reset", async ({ manager, home }) => {
  const contextOf = async (...more: object[]) =>
    (await read(manager, write(home, "s", session([user("One"), assistant("Two"), user("Three"), ...more])))).context;
  expect(await contextOf({ ...user("Instead"), parentId: "e2" })).toEqual(["One", "Two", "Instead"]);
  expect(await contextOf({ type: "leaf", targetId: "e2" })).toEqual(["One", "Two"]);
  expect(await contextOf({ type: "reset" }, user("Anew"))).toEqual(["Anew"]);
});

test("any text comes back whole, and a damaged line costs that line alone", async ({ manager, home }) => {
  const text = fc
    .string({ unit: fc.constantFrom(...Array.from('a"\\\n\u2028{é締😀')), minLength: 1 })
    .map((each) => `<${each}>`);
  const whole = fc.asyncProperty(fc.array(text, { minLength: 3 }), fc.nat(), async (texts, cut) => {
    const lines = session(texts.map(user)).map((record) => JSON.stringify(record));
    const damaged = 1 + (cut % texts.length);
    lines[damaged] = lines[damaged].slice(0, 1 + (cut % (lines[damaged].length - 1)));
    const { id, entries, warnings, messageCount } = await read(manager, write(home, "s", `${lines.join("\n")}\n`));
    expect([messageCount, warnings[0]]).toEqual([
      texts.length - 1,
      expect.stringContaining(`Line ${damaged + 1} was skipped`),
    ]);
    expect(entries.map((entry) => entry.text)).toEqual(texts.toSpliced(damaged - 1, 1));
    await manager.files.close(id);
  });
  await fc.assert(whole, { seed: 7, numRuns: 40 });
});

test("a 13 MB line is read, and a torn last line is taken once it is finished", async ({ manager, home }) => {
  const [header, long, last] = session([user(`${"word ".repeat(2_600_000)}needle`), user("Late")]);
  const path = write(home, "s", jsonl([header, long]) + JSON.stringify(last).slice(0, 20));
  const { id } = await manager.files.open({ path });
  await expect.poll(() => manager.files.get(id)?.warnings).toEqual([expect.stringMatching(/Line 3 .* cut short/)]);
  expect(await manager.query(id, "search", { text: "needle", limit: 5 })).toMatchObject([{ turn: 1 }]);
  appendFileSync(path, JSON.stringify(last).slice(20));
  await expect.poll(() => manager.files.get(id)).toMatchObject({ messageCount: 2, warnings: [] });
});

test.for<[string, any]>([
  ["cycle", session([{ ...user("One"), parentId: "e2" }, user("Two")])],
  ["format 5", session([user("One")], 5)],
  ["it is empty", "\n"],
  ["UTF-16", Buffer.from(`\uFEFF${jsonl(INCIDENT)}`, "utf16le")],
  ["looks like a scenario", '{ steps: ["Hello"] }'],
  ["first fields: name", '{ "name": "a package" }'],
  ["zstd compression is damaged", Buffer.from("28b52ffdffffffffffffffff", "hex")],
])("a file is refused with its cause: %s", async ([cause, content], { manager, home }) => {
  await expect(manager.files.open({ path: write(home, "s", content) })).rejects.toThrow(cause);
});

const PARENT_ID = "019b0000-0000-7000-8000-000000000001";
const FIRST_TASK = task(said("user", "The key is in ops/42.", "m1"), said("assistant", "Noted.", "m2"), counted(900));

test("a rollout's compaction is audited, a fork has its parent's history, and the old layout opens", async ({
  manager,
  home,
}) => {
  const parent = jsonl(rollout(FIRST_TASK, { id: PARENT_ID }));
  write(home, `rollout-${PARENT_ID}.jsonl`, parent + jsonl([said("user", "After the fork")]));
  const replacement_history = [item("user", "The key is in ops/42.", "m1"), item("user", "In short: a key.")];
  const compacted = { type: "compacted", payload: { message: "In short: a key.", replacement_history } };
  const history_base = { thread_id: PARENT_ID, end_byte_offset: Buffer.byteLength(parent) };
  const lines = [compacted, event("context_compacted"), ...task(said("user", "Where?"), said("assistant", "There."))];

  const fork = await read(manager, write(home, "fork", rollout(lines, { history_base })));
  expect(fork.fates).toEqual([["kept: The key is in ops/42.", "dropped: Noted.", "added: In short: a key."]]);
  expect(fork.context).toEqual(["The key is in ops/42.", "In short: a key.", "Where?", "There."]);
  expect(fork.entries[0].reported?.input).toBe(900);

  const old = [
    { id: "t", timestamp: at(0), instructions: null },
    { record_type: "state" },
    item("user", "Hello"),
    item("assistant", "Hi"),
  ];
  expect(await read(manager, write(home, "old", old))).toMatchObject({
    format: "codex-rollout",
    context: ["Hello", "Hi"],
  });
});

test("a real session pairs with its rollout, and its export opens and goes on", async ({
  manager,
  home,
  start,
  witness,
}) => {
  const live = await start({ engine: "sliding-window" });
  await say(live, "The key is in ops/42.", "/compact", "Where is the key?");
  const [name] = readdirSync(join(home, "codex", "sessions"), { recursive: true }).filter((each) =>
    String(each).endsWith(".jsonl"),
  );
  const paired = await read(manager, live.store.mirror.file, {
    pairedWith: join(home, "codex", "sessions", String(name)),
  });
  expect(paired).toMatchObject({ pairedTurns: 2, warnings: [], audits: [{ backend: "codex-app-server" }] });

  const path = join(home, "report");
  await manager.export(live.id, ["ops/42"], path);
  expect((await read(manager, path)).context[0]).toBe("The key is in [masked].");
  const next = await manager.start(
    { setup: { ...DEFAULT_SETUP, modelSource: "endpoint", baseUrl: witness.baseUrl } },
    path,
  );
  await say(next, "Go on.");
  expect(witness.last.all).toMatch(/The key is in \[masked\].*Where is the key\?.*Go on\./s);

  writeFileSync(path, "SQLite format 3\0 and then nothing of the kind");
  await expect(manager.files.open({ path })).rejects.toThrow("cannot be opened");
});
