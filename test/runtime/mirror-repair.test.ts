import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { turnscope } from "../support/cli.ts";
import { entriesOf } from "../support/codex.ts";
import { say, test } from "../support/sessions.ts";

const edit = (change: (lines: string[]) => string[]) => (file: string) =>
  writeFileSync(file, change(readFileSync(file, "utf8").split("\n")).join("\n"));
const damageLine = (number: number) => edit((lines) => lines.with(number - 1, lines[number - 1]!.slice(0, 60)));
const noticesOf = async (session) => (await entriesOf(session)).filter(({ kind }) => kind === "check");
const copiesIn = (dir: string) =>
  readdirSync(dir)
    .filter((name) => name.includes(".damaged"))
    .map((name) => readFileSync(join(dir, name), "utf8"));

test("a damaged mirror is reported once and restored, and a harmless change is not", async ({
  start,
  manager,
  witness,
}) => {
  let session = await start({ runtime: "openclaw" });
  await say(session, "One.", "Two.");
  const { id, store } = session;
  const { file } = store.mirror;
  const [sound, messages] = [readFileSync(file, "utf8"), await store.mirror.messages()];
  const reopenedAfter = async (change) => {
    await manager.closeSession(id);
    writeFileSync(file, sound);
    change(file);
    const earlier = (await manager.query(id, "timeline", { limit: 1 })).total;
    session = await manager.open(id);
    expect(await session.store.mirror.messages()).toEqual(messages);
    return (await entriesOf(session)).slice(earlier).map(({ reply }) => reply);
  };

  for (const harmless of [
    () => appendFileSync(file, '{"type":"message","id":"ha'),
    () => writeFileSync(file, `\uFEFF${sound.replaceAll("\n", "\r\n\r\n")}`),
  ])
    expect(await reopenedAfter(harmless)).toEqual([]);

  for (const [damage, says] of [
    [damageLine(3), /^Line 3 cannot be read\. 1 message was missing.*assistant “reply 1”/],
    [damageLine(5), /^Line 5 cannot be read\. 1 message was missing.*assistant “reply 2”/],
    [edit((lines) => lines.toSpliced(1, 1)), /^An entry is missing before line 2\. 1 message.*user “One.”/],
    [edit((lines) => lines.slice(0, 3)), /^The file ends early\. 2 messages were missing/],
    [() => writeFileSync(file, ""), /^The file is empty\. 4 messages were missing/],
    [() => rmSync(file), /^The file is gone\. 4 messages were missing/],
  ] as const)
    expect(await reopenedAfter(damage)).toEqual([expect.stringMatching(says)]);
  expect(copiesIn(store.dir)).toContain(sound.split("\n").slice(0, 3).join("\n"));

  // While the session is open, too.
  damageLine(2)(file);
  await say(session, "Three.", "Four.");
  expect(witness.last.texts("user")).toEqual(["One.", "Two.", "Three.", "Four."]);
  expect(await noticesOf(session)).toHaveLength(7);
});

test("a compaction in the mirror, a masked credential and /new are no damage, and a lost summary is restored", async ({
  start,
  manager,
}) => {
  let session = await start({ runtime: "openclaw" });
  const reopen = async () => {
    await manager.closeSession(session.id);
    session = await manager.open(session.id);
  };
  await say(session, "One.", `The key is sk-${"a1B2".repeat(10)}.`, "/compact");
  await reopen();
  expect(await noticesOf(session)).toEqual([]);

  await say(session, "Three.");
  const messages = await session.store.mirror.messages();
  damageLine(6)(session.store.mirror.file);
  await reopen();
  expect(await session.store.mirror.messages()).toEqual(messages);

  await say(session, "/new");
  await reopen();
  expect(await noticesOf(session)).toMatchObject([{ reply: expect.stringContaining("compactionSummary") }]);
});

test("the command line names the file, the line and the message, and what each layer did", async ({ home }) => {
  writeFileSync(join(home, "s.json5"), `{ steps: ["One.", "Two.", "/compact"] }`);
  const { sessionId, sessionFile } = (await turnscope(home, ["run", "s.json5", "--json"])).json;
  damageLine(2)(sessionFile);
  const { status, stdout, stderr } = await turnscope(home, ["run", "s.json5", "--session", sessionId]);
  expect(status).toBe(0);
  expect(stderr).toMatch(/Line 2 cannot be read.*user “One.”/);
  expect(stderr).toContain(sessionFile);
  expect(stdout).toMatch(/> \/compact\n {2}Codex compacted.* \d+ → \d+ tokens/);
});
