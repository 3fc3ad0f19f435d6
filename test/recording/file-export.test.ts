import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { runQuery } from "../../src/lifecycle/analysis/worker/run-query.ts";
import { readWhole } from "../../src/lifecycle/app/commands/read-whole.ts";
import { textOf } from "../../src/lifecycle/domain/engine/messages.ts";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { turnscope } from "../support/cli.ts";
import { startGateway, summarizer } from "../support/gateway.ts";
import { assistant, INCIDENT, session, user, write } from "../support/histories.ts";
import { test } from "../support/sessions.ts";
import { stateFolder } from "../support/state-folder.ts";

const KEY = "sk-proj-4f9a8b7c6d5e4f3a2b1c0d9e8f7a6b5c";

const answersOf = (home: string, path: string, key?: string) =>
  readWhole(path, { session: key }, { home }, ({ source }) => {
    const ask = (name, args?) => JSON.parse(JSON.stringify(runQuery(source, name, args) ?? null));
    return {
      timeline: ask("timeline", { limit: 100, bySource: true }),
      bill: ask("bill"),
      compactions: ask("compactions"),
      findings: ask("findings", { pins: [], muted: [] }),
      trace: ask("trace", { text: "ops/42" }),
      steps: source.roots().map(({ id }) => [ask("steps", { rootId: id }), ask("context", { rootId: id })]),
    };
  });

test("a gateway's session gives the same answers from its export, with the recorder's calls", async ({ home }) => {
  const dir = join(home, "state");
  const gateway = startGateway(dir, summarizer());
  for (const text of ["The vault is ops/42.", "Two.", "Three."]) await gateway.turn("agent:main:main", text);
  await gateway.compact("agent:main:main");
  await gateway.turn("agent:main:main", "Four.");
  gateway[Symbol.dispose]();
  const { status, json } = await turnscope(home, ["export", dir, "--out", "chat.turnscope", "--json"]);
  expect([status, json.file, statSync(json.file).mode & 0o077]).toEqual([0, join(home, "chat.turnscope"), 0]);
  const answers = await answersOf(home, dir);
  expect(JSON.stringify(answers.steps)).toContain('"assemble"');
  expect(await answersOf(home, json.file)).toEqual(answers);

  await turnscope(home, ["export", json.file, "--out", "again.turnscope"]);
  expect(await answersOf(home, join(home, "again.turnscope"))).toEqual(answers);
});

test("an export has a session's Codex thread, and a session can go on from it", async ({ home, manager }) => {
  const dir = join(home, "state");
  stateFolder(dir);
  const { sessions } = await readWhole(dir, {}, { home }, ({ status }) => status);
  for (const { id } of sessions!) {
    await turnscope(home, ["export", dir, "--session", id, "--out", "one.turnscope"]);
    expect(await answersOf(home, join(home, "one.turnscope"))).toEqual(await answersOf(home, dir, id));
  }

  await turnscope(home, ["export", write(home, "incident.jsonl", INCIDENT), "--out", "one.turnscope"]);
  const from = (name: string) => manager.start({ setup: DEFAULT_SETUP }, join(home, name));
  const [original, copy] = [await from("incident.jsonl"), await from("one.turnscope")];
  const textsOf = async ({ store }) => (await store.mirror.messages()).map((message) => textOf(message));
  expect(await textsOf(copy)).toEqual(await textsOf(original));
});

test("credentials and named texts are in no byte of an export, whatever they match", async ({ home }) => {
  const reply = assistant("Noted, Ingrid Halvorsen.", { model: "halvorsen-1" });
  const file = write(home, "chat.jsonl", session([user(`I am Ingrid HALVORSEN. Use ${KEY}.`), reply]));
  const masks = ["halvorsen", "user", "turn"].flatMap((text) => ["--mask", text]);
  const { stdout } = await turnscope(home, ["export", file, "--out", "chat.turnscope", ...masks]);
  expect(stdout).toContain("“user” remains among the recording's own words");
  expect(readFileSync(join(home, "chat.turnscope"), "latin1")).not.toMatch(/halvorsen|4f9a8b7c6d5e/i);
  const { timeline } = await answersOf(home, join(home, "chat.turnscope"));
  expect(timeline.entries).toMatchObject([{ turn: 1, reply: "Noted, Ingrid [masked]." }]);
});

test.for([
  [[], "Give --out"],
  [["--out", "x", "--mask", "ab"], "at least 3"],
  [["--out", "chat.jsonl"], "is not an exported recording"],
] as const)("export %j is refused", async ([flags, cause], { home }) => {
  const result = await turnscope(home, ["export", write(home, "chat.jsonl", INCIDENT), ...flags]);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});
