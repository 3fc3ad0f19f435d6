import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import type { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { ROOT, writeFiles } from "../support/folders.ts";
import { say, test } from "../support/sessions.ts";

const GARBAGE = "Not what was written here. ".repeat(40);
const SUPERVISED = { connection: "/codex", sourceThreadId: "source", lastTurnId: "turn" };

async function closedSession(manager: SessionManager, initial = {}) {
  const { id, store } = await manager.create({ setup: DEFAULT_SETUP, ...initial });
  await manager.closeSession(id);
  return { id, dir: store.dir };
}

const writing = (files: Record<string, string | object>) => (dir: string) => writeFiles(dir, files);
const changingState = (change: object) => (dir: string) =>
  writeFiles(dir, { "session.json": { ...JSON.parse(readFileSync(join(dir, "session.json"), "utf8")), ...change } });
const folderFor = (name: string) => (dir: string) => {
  rmSync(join(dir, name));
  mkdirSync(join(dir, name));
};
function newerRecording(dir: string) {
  using db = new DatabaseSync(join(dir, "recording.sqlite"));
  db.exec("PRAGMA user_version = 99");
}

const DAMAGE: Record<string, [damage: (dir: string) => unknown, reason: string]> = {
  "a torn session.json": [writing({ "session.json": '{ "version": 1, "id' }), "is not JSON"],
  "an empty session.json": [writing({ "session.json": "" }), "is not JSON"],
  "a session.json of another shape": [writing({ "session.json": [] }), "expected object"],
  "a folder for session.json": [folderFor("session.json"), "is a folder"],
  "no session.json": [(dir) => rmSync(join(dir, "session.json")), "no such file"],
  "an unknown setting": [changingState({ setup: { runtime: "steam" } }), "runtime"],
  "a newer session.json": [changingState({ version: 99 }), "newer Turnscope"],
  "a newer recording": [newerRecording, "newer Turnscope"],
  "a folder for the lock": [folderFor("lock"), "lock: a file could not be opened"],
  "a damaged inbox": [writing({ "inbox/1.json": { version: 1, text: 7 } }), "1.json"],
};

test.for(Object.keys(DAMAGE))("a session with %s does not open, and is deleted", async (name, { manager }) => {
  const [damage, reason] = DAMAGE[name];
  const [{ id, dir }, other] = [await closedSession(manager), await closedSession(manager)];
  damage(dir);
  await expect(manager.open(id)).rejects.toThrow(reason);
  expect(manager.list().map((listed) => listed.id)).toContain(id);

  await manager.delete(id);
  expect(existsSync(dir)).toBe(false);
  expect(manager.list()).toMatchObject([{ id: other.id }]);
});

test("a corrupt lock keeps a session neither from opening nor from being deleted", async ({ manager }) => {
  const { id, dir } = await closedSession(manager, { title: "Whole" });
  writeFiles(dir, { lock: GARBAGE });
  expect((await manager.open(id)).status.title).toBe("Whole");
  await manager.closeSession(id);
  writeFiles(dir, { lock: GARBAGE });
  await manager.delete(id);
  expect(existsSync(dir)).toBe(false);
});

test("a folder that was copied by hand is deleted, and no path is", async ({ home, manager }) => {
  const { id, dir } = await closedSession(manager);
  cpSync(dir, `${dir} (copy)`, { recursive: true });
  await manager.delete(`${id} (copy)`);
  for (const path of ["", ".", "..", `../sessions/${id}`, join(home, "sessions", id)])
    await expect(manager.delete(path)).rejects.toThrow("There is no session");
  expect(manager.list()).toMatchObject([{ id }]);
});

test("a damaged session that another process holds is refused until that ends", async ({ manager }) => {
  const { id, dir } = await closedSession(manager);
  const script = `const { lockSession } = await import(process.argv[1]);
    globalThis.lock = lockSession(process.argv[2]);
    console.log("held");
    process.stdin.resume();`;
  const module = pathToFileURL(join(ROOT, "src", "lifecycle", "runtime", "store", "lock.ts")).href;
  const holder = spawn(process.execPath, ["--input-type=module", "-e", script, module, dir]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");

  writeFileSync(join(dir, "lock"), GARBAGE);
  await expect(manager.open(id)).rejects.toThrow("is open in another Turnscope process");
  writeFileSync(join(dir, "session.json"), "");
  await expect(manager.delete(id)).rejects.toThrow("is open in another Turnscope process");
  expect(existsSync(join(dir, "recording.sqlite"))).toBe(true);

  holder.kill();
  await once(holder, "exit");
  await manager.delete(id);
  expect(existsSync(dir)).toBe(false);
});

test.for(["a newer session.json", "an unknown setting", "a newer recording"])(
  "a supervised chat with %s cannot be released, so it is protected no longer",
  async (name, { manager }) => {
    const { id, dir } = await closedSession(manager, { supervised: SUPERVISED });
    await expect(manager.delete(id)).rejects.toThrow("protects its binding");
    await manager.closeSession(id);
    DAMAGE[name][0](dir);
    await manager.delete(id);
    expect(existsSync(dir)).toBe(false);
  },
);

test("a session that is deleted twice at once, and opened meanwhile, is gone and stays gone", async ({ manager }) => {
  const { id, store } = await manager.create({ setup: DEFAULT_SETUP });
  const outcomes = await Promise.allSettled([
    manager.open(id),
    manager.delete(id),
    manager.open(id),
    manager.delete(id),
  ]);
  const refused = { reason: { message: expect.stringContaining("There is no session") } };
  expect(outcomes).toMatchObject([refused, { status: "fulfilled" }, refused, { status: "fulfilled" }]);
  expect(existsSync(store.dir)).toBe(false);
});

test("deleting takes the session's text out of Codex's home, and leaves another's threads", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const filesHolding = (text: string) =>
    readdirSync(home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
      .map(({ name }) => name);
  const [gone, kept] = [await start(), await start()];
  await say(gone, "ZEBRAFISH one.", "/new", "ZEBRAFISH two.");
  await say(kept, "AXOLOTL.");
  expect(filesHolding("ZEBRAFISH").filter((name) => name.startsWith("rollout-"))).toHaveLength(2);

  cpSync(kept.store.dir, `${kept.store.dir}-copy`, { recursive: true });
  await manager.delete(`${kept.id}-copy`, { thoroughly: true });
  await manager.delete(gone.id, { thoroughly: true });
  await manager.closeSession(kept.id);
  expect(filesHolding("ZEBRAFISH")).toEqual([]);

  await say(await manager.open(kept.id), "Still there?");
  expect(witness.last.texts("user")).toContain("AXOLOTL.");
  await manager.delete(kept.id, { thoroughly: true });
  expect(filesHolding("AXOLOTL")).toEqual([]);
});
