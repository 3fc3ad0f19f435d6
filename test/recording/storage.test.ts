import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect } from "vitest";
import { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { entriesOf } from "../support/codex.ts";
import { assistant, fingerprintOf, jsonl, session as sessionFile, user } from "../support/histories.ts";
import { say, test } from "../support/sessions.ts";
import { FOR_EVER } from "../support/witness.ts";

test("a session that is opened again has the same findings", async ({ manager, start }) => {
  const session = await start({ engine: "sliding-window" });
  await say(session, "One.", "Two.", "Three.");
  const findings = await session.query("findings", { pins: [] });
  expect(findings).toMatchObject([{ rule: "accumulating-context", turn: 3 }]);
  await manager.closeSession(session.id);
  expect(await manager.query(session.id, "findings", { pins: [] })).toEqual(findings);
});

test("a history that 58aebe9 imported, and recorded only with the next turn, is found", async ({
  home,
  manager,
  start,
}) => {
  const session = await start();
  writeFileSync(join(home, "old.jsonl"), jsonl(sessionFile([user("The vault is new."), assistant("Yes.")])));
  await session.importHistory(join(home, "old.jsonl"));
  await say(session, "Hello.");
  const search = () => manager.query(session.id, "search", { text: "vault is", limit: 10 });
  const found = await search();
  expect(found).toMatchObject([{ preview: "The vault is new." }]);
  await manager.closeSession(session.id);
  {
    using db = new DatabaseSync(join(session.store.dir, "recording.sqlite"));
    const ofImport = "kind = 'read-mirror' AND rootId IN (SELECT id FROM spans WHERE kind = 'import')";
    expect(db.prepare(`DELETE FROM spans WHERE ${ofImport}`).run().changes).toBe(1);
  }
  expect(await search()).toEqual(found);
});

test("examining a session in spells ends in the same findings", async ({ start }) => {
  const session = await start({ engine: "sliding-window" });
  await say(session, "One.", "Two.", "Three.");
  const spell = (from) => session.query("examination", { pins: [], from, forMs: 0 });
  expect(await spell(0)).toEqual({ examined: 1, turns: 3 });
  expect(await spell(1)).toEqual({ examined: 2, turns: 3 });
  expect(await spell(2)).toMatchObject({ examined: 3, findings: [{ rule: "accumulating-context", count: 1 }] });
});

test("a second instance is refused a session that is open, and gets it once it is closed", async ({
  home,
  manager,
  start,
}) => {
  const { id } = await start();
  const second = new SessionManager(home);
  await expect(second.open(id)).rejects.toThrow("is open in another Turnscope process");
  await expect(second.delete(id)).rejects.toThrow("is open in another Turnscope process");
  await manager.closeSession(id);
  expect((await say(await second.open(id), "Hello.")).status).toBe("completed");
  await second.close();
});

test("a session or a recording from a newer release is refused untouched", async ({ manager, start }) => {
  const { id, store } = await start();
  await manager.closeSession(id);
  const refusedUntouched = async () => {
    const before = fingerprintOf(store.dir);
    await expect(manager.open(id)).rejects.toThrow("written by a newer Turnscope (format 2)");
    expect(fingerprintOf(store.dir)).toEqual(before);
  };
  {
    using db = new DatabaseSync(join(store.dir, "recording.sqlite"));
    db.exec("PRAGMA user_version = 2");
  }
  await refusedUntouched();
  const state = join(store.dir, "session.json");
  writeFileSync(state, readFileSync(state, "utf8").replace('"version": 1', '"version": 2'));
  await refusedUntouched();
});

test("a message that still waits when the session closes is kept, marked, and not sent", async ({
  manager,
  start,
  witness,
}) => {
  const session = await start({ queueMode: "followup" });
  witness.plan({ hold: FOR_EVER });
  const sent = Promise.allSettled(["Running.", "Waiting."].map((text) => session.submit(text, { attended: true })));
  await expect.poll(() => witness.requests.length).toBe(1);
  await manager.closeSession(session.id);
  await sent;

  expect(await entriesOf(await manager.open(session.id))).toMatchObject([
    { text: "Running.", status: "interrupted" },
    { text: "Waiting.", status: "failed", error: "Turnscope stopped before this ended" },
  ]);
  expect(witness.requests).toHaveLength(1);
});
