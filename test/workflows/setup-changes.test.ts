import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Session } from "../../src/lifecycle/runtime/session/session.ts";
import { replay, replayDiffs } from "../../src/lifecycle/workflows/replay/replay.ts";
import { scenarioTextOf } from "../../src/lifecycle/workflows/scenario/from-session.ts";
import { playScenario } from "../../src/lifecycle/workflows/scenario/play.ts";
import { readScenario } from "../../src/lifecycle/workflows/scenario/scenario.ts";
import { writeFiles } from "../support/folders.ts";
import { engineWith, writePlugin } from "../support/plugins.ts";
import { preview } from "../support/preview.ts";
import { say, test } from "../support/sessions.ts";

const manifest = {
  configSchema: { properties: { label: { type: "string" }, auth: { type: "object" } }, additionalProperties: false },
  uiHints: { "auth.pin": { sensitive: true } },
};
const labelling = (home: string) =>
  writePlugin(
    home,
    engineWith(`assemble: async ({ messages, tokenBudget }) => {
      const { label, auth } = api.pluginConfig;
      return { messages, systemPromptAddition: ["Label", label, auth?.pin + 1, tokenBudget].join(" ") };
    },`),
    { manifest },
  );
const configured = (config: object) => ({ plugins: { fixture: { config } } });
const entriesOf = async (session: Session) => (await session.query("timeline", { limit: 100 })).entries;

async function pauseAt(session: Session, text: string) {
  const { stepper } = session.runner;
  stepper.breakpoints = new Set(["assemble"]);
  const turn = session.submit(text, { attended: true });
  await expect.poll(() => stepper.pause?.kind).toBe("assemble");
  stepper.breakpoints = new Set();
  return { turn };
}

test("a replay and a saved scenario give each turn its own settings, edit and mutes, and keep no secret", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const auth = { pin: 7391 };
  const session = await start({ engine: labelling(home), runtime: "openclaw", ...configured({ label: "A", auth }) });
  await say(session, "One.");
  await session.configure({ tokenBudget: 9000, sandbox: "workspace-write", ...configured({ label: "B", auth }) });
  await session.setMutedRules(["thread-churn"]);
  const { turn } = await pauseAt(session, "Two.");
  session.runner.stepper.resume("continue", { messages: [{ role: "user", content: "Planted." }] });
  await turn;
  await say(session, "/settings { tokenBudget: null }", "Three.");
  expect((await entriesOf(session)).filter(({ kind }) => kind === "command").map(({ reply }) => reply)).toEqual([
    expect.stringMatching(/(?=.*Token budget: not set → 9000)(?=.*label of fixture: A → B)/s),
    "Token budget: 9000 → not set",
  ]);

  const same = await replay(manager, session, 3);
  await same.done;
  const again = await replay(manager, same.branch, 3);
  await again.done;
  for (const { branch } of [same, again])
    expect((await replayDiffs(manager, branch)).map(({ diff }) => diff?.lines)).toEqual([[], [], []]);

  const text = await scenarioTextOf(session);
  expect(text + JSON.stringify(await session.query("actions", undefined))).not.toMatch(/\b7391\b/);
  expect(text).toContain("// The session's changes of these settings are left out: sandbox");
  writeFileSync(join(home, "saved.json5"), text.replace('pin: "[credential]"', "pin: 7391"));
  const scenario = await readScenario(join(home, "saved.json5"));
  const told = () =>
    witness.requests.splice(0).map(({ body }) => JSON.stringify(body).match(/Label \w \d+ \d+|Planted/g));
  const original = told();
  expect(original[1]).toEqual(expect.arrayContaining(["Label B 7392 9000", "Planted"]));
  const repeated = await start(scenario.setup);
  await playScenario(repeated, scenario);
  expect(told()).toEqual(original);
  expect(repeated.store.setup.mutedRules).toEqual(["thread-churn"]);
});

test("a bad plugin holds up only what concerns it, and legacy never passes for it", async ({
  home,
  manager,
  start,
}) => {
  const engine = labelling(home);
  const session = await start({ engine, runtime: "openclaw", ...configured({ label: "A" }) });
  await say(session, "One.");
  await expect(session.configure(configured({ label: 5 }))).rejects.toThrow("config.label must be string");
  expect(session.status.plugins).toMatchObject([{ id: "fixture", problem: undefined }]);
  expect((await entriesOf(session)).filter(({ kind }) => kind === "load-plugin")).toHaveLength(1);

  const source = readFileSync(join(engine, "index.mjs"), "utf8");
  writeFiles(engine, { "index.mjs": `${source} }` });
  await expect(replay(manager, session, 1)).rejects.toThrow("Nothing was replayed. The plugin did not load");
  renameSync(engine, `${engine}-moved`);
  await expect(preview(manager, session, "A draft.")).rejects.toThrow(/There is no preview.*no such plugin/);
  expect(manager.list()).toHaveLength(1);

  await session.configure({ tokenBudget: 5000 });
  expect(session.status).toMatchObject({
    setup: { tokenBudget: 5000 },
    plugins: [{ isEngine: true, problem: expect.stringContaining("no such plugin") }],
  });
  await expect(say(session, `/engine ${engine}`)).rejects.toThrow("no such plugin");
  await say(session, "/engine legacy");
  expect(session.status.plugins).toEqual([]);
});

test("what waits can be taken back, and a crash leaves it in the history", async ({ home, manager, start }) => {
  const session = await start({ runtime: "openclaw" });
  const { turn } = await pauseAt(session, "One.");
  const [unwanted, ...wanted] = [
    session.configure({ tokenBudget: 4000 }),
    session.submit("/engine summarizing", { attended: true }),
    session.configure({ lightweight: true }),
  ];
  await session.setMutedRules(["thread-churn"]);
  expect(session.status.nextSetup).toMatchObject({ tokenBudget: 4000, lightweight: true });
  session.waiting.withdraw(session.status.waiting![0].id);
  await expect(unwanted).rejects.toThrow("taken back");
  await expect.poll(async () => (await session.store.inbox.messages()).length).toBe(3);
  // What a crash would leave on disk now.
  cpSync(session.store.dir, join(home, "sessions", "crashed"), { recursive: true });

  session.runner.stepper.resume("continue");
  await Promise.all([turn, ...wanted]);
  expect(session.store.setup).toMatchObject({ engine: "summarizing", lightweight: true, mutedRules: ["thread-churn"] });
  expect(session.store.setup.tokenBudget).toBeUndefined();

  const crashed = await manager.open("crashed");
  expect(await entriesOf(crashed)).toMatchObject([
    { text: "One." },
    { text: "/engine summarizing", error: expect.stringContaining("was not done") },
    { text: "Change settings: Lightweight → true", status: "failed" },
  ]);
  expect(await crashed.store.mirror.messages()).toMatchObject([{ content: "One." }, { role: "assistant" }]);
});

test("a sentence that begins with a slash is a message, unless a plugin has the command", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const plugin = writePlugin(home, `api.registerCommand({ name: "notes", handler: ({ args }) => ({ text: args }) });`);
  const { id } = await start({ engine: "summarizing", runtime: "openclaw", pluginPaths: [plugin] });
  await manager.closeSession(id);
  const session = await manager.open(id);
  expect(await say(session, "/notes add two words")).toEqual({ text: "add two words" });
  await say(session, "/tmp is full, why?", "And now?");
  expect(witness.last.texts("user")).toContain("/tmp is full, why?");
  await expect(say(session, "/engin legacy")).rejects.toThrow("There is no command /engin");
});

test("a session shows and finds the history that it goes on from, before any turn", async ({ home, start }) => {
  const message = { type: "message", message: { role: "user", content: "The locker code is 4711." } };
  writeFiles(home, {
    "old.jsonl": [{ type: "session", id: "old" }, message].map((line) => JSON.stringify(line)).join("\n"),
  });
  const session = await start({ runtime: "openclaw" });
  await session.importHistory(join(home, "old.jsonl"));
  const [{ id, chat }] = await entriesOf(session);
  expect(chat).toMatchObject([{ text: "The locker code is 4711." }]);
  const found = () => session.query("search", { text: "locker code is", limit: 9 });
  expect(await found()).toMatchObject([{ place: { rootId: id, row: { list: "transcript", id, index: 0 } } }]);
  await say(session, "Hello.");
  expect(await found()).toHaveLength(1);
});
