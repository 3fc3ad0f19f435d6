import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { startAnalysisWorker } from "../../src/lifecycle/analysis/worker/start-worker.ts";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { entriesOf } from "../support/codex.ts";
import { INCIDENT, write } from "../support/histories.ts";
import { say, test } from "../support/sessions.ts";

test("a damaged recording is set aside, the loss is named, and the session goes on", async ({
  start,
  manager,
  witness,
}) => {
  let session = await start({ engine: "sliding-window", projection: "structured" });
  await say(session, "One.", "Two.");
  const { id, store } = session;
  const file = join(store.dir, "recording.sqlite");
  await manager.closeSession(id);
  const sound = readFileSync(file);
  const scribbled = Buffer.from(sound).fill("x", sound.length / 2);

  for (const damaged of [Buffer.from("Not a database. ".repeat(99)), sound.subarray(0, 10_000), "", scribbled]) {
    await manager.closeSession(id);
    writeFileSync(file, damaged);
    session = await manager.open(id);
    const [notice, ...others] = await entriesOf(session);
    expect(others).toEqual([]);
    expect(notice.reply).toMatch(/are lost.*from the 4 messages.*recording\.sqlite was (damaged|empty)/);
  }
  const kept = readdirSync(store.dir).filter((name) => /damaged-\d+$/.test(name));
  expect(readFileSync(join(store.dir, kept.toSorted()[2])).equals(scribbled)).toBe(true);

  await say(session, "Three.", "Four.");
  expect(witness.last.all).toMatch(/One\..*Two\..*Three\..*Four\./s);
  expect(await session.query("findings", { pins: [] })).toEqual([]);
});

test("a worker that crashes is replaced, with nothing lost and the files still open", async ({ home, witness }) => {
  const worker = startAnalysisWorker();
  const manager = new SessionManager(home, {}, worker);
  try {
    const session = await manager.start({
      setup: { ...DEFAULT_SETUP, modelSource: "endpoint", baseUrl: witness.baseUrl },
    });
    const file = await manager.files.open({ path: write(home, "file", INCIDENT) });
    await say(session, "One.", "Two.", "Three.", "Four.", "Five.");
    await entriesOf(session);
    // What it is sent from now on, it never stores or answers.
    worker.postMessage = () => undefined;
    await say(session, "Six.");
    const asked = Promise.all([entriesOf(session), manager.query(file.id, "timeline", { limit: 9 })]);
    await worker.terminate();

    const [entries, ofFile] = await asked;
    expect(entries.map(({ status }) => status)).toEqual(Array.from({ length: 6 }, () => "completed"));
    expect(ofFile.total).toBe(4);
    const { spanId: rootId } = await session.submit("Seven.");
    expect(await session.query("inRequest", { rootId, texts: ["One.", "Seven."] })).toMatchObject({
      found: [true, true],
    });
  } finally {
    await manager.close();
  }
});
