import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { engineWith, logsOf, stepsOf, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

const DURABLE = `transcriptSemantics: {
  currentTurnFence: "before-current-turn-entry-v1", turnAdvancementIdempotency: "atomic-idempotent-v1" }`;

test("the file generation reads the session file, which holds each turn before afterTurn", async ({
  home,
  start,
  witness,
}) => {
  const engine = writePlugin(
    home,
    `const roles = (file) => fs.readFileSync(file, "utf8").trim().split("\\n").map((line) => JSON.parse(line).message?.role ?? "header");
     ${engineWith(`
       bootstrap: async ({ sessionFile }) => tell("bootstrap", roles(sessionFile)),
       afterTurn: async ({ sessionFile, messages, prePromptMessageCount }) =>
         tell("afterTurn", [roles(sessionFile).length - 1, messages.length, prePromptMessageCount]),
       commitTurn: async () => tell("commitTurn"),`)}`,
    { imports: `import fs from "node:fs";` },
  );
  writeFiles(home, {
    "old.jsonl": `{"type":"session","id":"old"}\n{"type":"message","message":{"role":"user","content":"From before."}}\n`,
  });
  const session = await start({ engine });
  await session.importHistory(join(home, "old.jsonl"));
  await say(session, "One.");
  expect(witness.last.all).toContain("[user]\nFrom before.");
  witness.plan({ error: "overloaded" });
  await say(session, "Two.");

  expect((await told(session, "bootstrap"))[0]).toEqual(["header", "user"]);
  expect(await told(session, "afterTurn")).toEqual([
    [3, 3, 1],
    [5, 5, 3],
  ]);
  expect(await told(session, "commitTurn")).toEqual([]);
});

test("the durable generation commits only successful turns, at anchors that the SDK's reader knows", async ({
  home,
  start,
  witness,
}) => {
  const engine = writePlugin(
    home,
    engineWith(`
      info: { ${DURABLE} },
      afterTurn: async () => tell("afterTurn"),
      async commitTurn({ sessionTarget, admission, terminal, advancementKey, messages }) {
        const entries = await read(sessionTarget);
        const turn = entries.slice(admission.activeMessagePosition, terminal.activeMessagePosition + 1);
        tell("commit", {
          prompt: messages[0].content,
          keyed: advancementKey === admission.logicalTurnId,
          anchored: turn[0].entryId === admission.entryId && turn.at(-1).entryId === terminal.entryId,
          same: JSON.stringify(turn.map(({ message }) => message)) === JSON.stringify(messages),
        });
      },`),
    {
      imports: `import { readVisibleSessionTranscriptMessageEntries as read } from "openclaw/plugin-sdk/session-transcript-runtime";`,
    },
  );
  const session = await start({ engine, host: "spec" });
  witness.plan({}, { error: "overloaded" });
  await say(session, "One.", "Fails.", "Three.");

  const sound = { keyed: true, anchored: true, same: true };
  expect(await told(session, "commit")).toEqual([
    { prompt: "One.", ...sound },
    { prompt: "Three.", ...sound },
  ]);
  expect(await told(session, "afterTurn")).toEqual([]);
});

test("llm.complete runs on the model that it names, outside the thread, under the step that asked", async ({
  home,
  start,
  witness,
}) => {
  const engine = writePlugin(
    home,
    engineWith(`async afterTurn({ runtimeContext }) {
      const messages = [{ role: "user", content: "Side question." }];
      tell("context", await runtimeContext.llm.complete({ systemPrompt: "Side rules.", messages, model: "other" }));
      tell("api", await api.runtime.llm.complete({ messages }));
    }`),
  );
  const session = await start({ engine, model: "the-model" });
  witness.plan({}, { text: "Side answer." }, { text: "Side answer too." });
  await say(session, "One.");
  const steps = await stepsOf(session);
  await say(session, "Two.");

  const [first, side, unnamed, second] = witness.requests;
  expect([side.body.model, unnamed.body.model]).toEqual(["other", "the-model"]);
  expect([side.body.instructions, ...side.texts()]).toEqual(["Side rules.", "Side question."]);
  expect(side.body.prompt_cache_key).not.toBe(first.body.prompt_cache_key);
  expect(second.body.prompt_cache_key).toBe(first.body.prompt_cache_key);
  expect(second.all).not.toContain("Side ");
  expect((await told(session, "context"))[0]).toMatchObject({
    text: "Side answer.",
    usage: { cacheReadTokens: 40, totalTokens: side.tokens + 5 },
  });
  expect((await told(session, "api"))[0].text).toBe("Side answer too.");
  const from = steps.findIndex(({ kind }) => kind === "afterTurn");
  expect(steps.slice(from, from + 2)).toMatchObject([{ depth: 0 }, { kind: "llm", depth: 1, background: false }]);
});

test("only maintenance may rewrite the transcript, and the old lines stay in the file", async ({
  home,
  start,
  witness,
}) => {
  const engine = writePlugin(
    home,
    engineWith(`
      async assemble({ messages, runtimeContext }) {
        tell("assemble", typeof runtimeContext.rewriteTranscriptEntries);
        return { messages };
      },
      async maintain({ sessionTarget, runtimeContext }) {
        const long = (await read(sessionTarget)).find(({ message }) => message.content === "A very long paste.");
        const replacements = long && [{ entryId: long.entryId, message: { ...long.message, content: "Cut." } }];
        if (long) tell("rewrite", await runtimeContext.rewriteTranscriptEntries({ replacements }));
      },`),
    {
      imports: `import { readVisibleSessionTranscriptMessageEntries as read } from "openclaw/plugin-sdk/session-transcript-runtime";`,
    },
  );
  const session = await start({ engine, projection: "structured" });
  await say(session, "A very long paste.", "Next.");

  expect(witness.last.texts("user").slice(-2)).toEqual(["Cut.", "Next."]);
  expect(witness.last.all).not.toContain("A very long paste.");
  expect(await told(session, "rewrite")).toEqual([{ changed: true, bytesFreed: 14, rewrittenEntries: 1 }]);
  expect(await told(session, "assemble")).toEqual(["undefined", "undefined"]);
  expect(readFileSync(session.store.mirror.file, "utf8")).toContain("A very long paste.");
});

test("acceptedHostParams withholds the rest, and an unmet requirement refuses the turn", async ({
  home,
  start,
  witness,
}) => {
  const engine = writePlugin(
    home,
    engineWith(`
      info: { acceptedHostParams: ["prompt"], hostRequirements: { "agent-run": {
        requiredCapabilities: ["thread-bootstrap-projection"], unsupportedMessage: "Use Codex." } } },
      async assemble(params) {
        tell("given", { keys: Object.keys(params), toolsAreASet: params.availableTools instanceof Set });
        return { messages: [] };
      },`),
  );
  const session = await start({ engine });
  await say(session, "On Codex.");
  const [{ keys, toolsAreASet }] = await told(session, "given");
  expect(keys).toEqual(expect.arrayContaining(["sessionId", "prompt", "messages", "tokenBudget"]));
  expect(keys.filter((key) => ["sessionKey", "runtimeSettings", "runtimeContext"].includes(key))).toEqual([]);
  expect(toolsAreASet).toBe(true);

  await session.configure({ runtime: "openclaw" });
  expect(await say(session, "On the built-in runtime.")).toMatchObject({
    status: "failed",
    error: expect.stringMatching(/needs thread-bootstrap-projection.*Use Codex\./),
  });
  expect(witness.requests).toHaveLength(1);
});

test("a plugin without an engine has its tools called by Codex, its command run and its hooks fired", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const hookLog = join(home, "hooks.log");
  const engine = writePlugin(
    home,
    `const parameters = { type: "object", properties: { word: { type: "string" } } };
     api.registerTool(({ sessionKey }) => ({ name: "shout", description: "Shouts.", parameters,
       execute: async (_id, { word }) => ({ content: [{ type: "text", text: word.toUpperCase() + " in " + sessionKey }] }) }));
     api.registerTool({ name: "broken", parameters, execute() { throw new Error("out of order"); } });
     api.registerTool({ name: "not a name", execute() {} });
     api.registerCommand({ name: "echo", description: "Echoes.", handler: ({ args }) => ({ text: "Echo: " + args }) });
     api.on("before_prompt_build", () => ({ prependContext: "Before the prompt.", prependSystemContext: "A standing rule." }));
     for (const name of ["gateway_start", "session_start", "before_reset", "session_end", "gateway_stop"]) {
       api.on(name, ({ reason = "" }) => fs.appendFileSync(${JSON.stringify(hookLog)}, (name + " " + reason).trim() + "\\n"));
     }`,
    { imports: `import fs from "node:fs";` },
  );
  const session = await start({ engine, host: "spec" });
  witness.plan(
    { call: { namespace: "openclaw", name: "shout", args: { word: "hello" } } },
    { call: { namespace: "openclaw", name: "broken", args: {} } },
  );
  expect((await say(session, "Use the tools.")).status).toBe("completed");
  expect(JSON.stringify(witness.last.body.input)).toMatch(/HELLO in agent:main:main.*out of order/);
  expect(witness.last.texts("user").at(-1)).toBe("Before the prompt.\n\nUse the tools.");
  expect(witness.last.texts("developer").join()).toContain("A standing rule.");
  expect(await logsOf(session)).toContainEqual(
    expect.objectContaining({ level: "error", message: expect.stringContaining("A tool was left out") }),
  );

  expect(await say(session, "/Echo two words")).toEqual({ text: "Echo: two words" });
  await say(session, "/reset");
  await manager.closeSession(session.id);
  expect(readFileSync(hookLog, "utf8").trim().split("\n")).toEqual([
    "gateway_start",
    "session_start",
    "before_reset reset",
    "session_end reset",
    "session_start",
    "session_end shutdown",
    "gateway_stop shutdown",
  ]);
});

test("work after a call has returned goes in the background lane, and quiet waits for it", async ({
  home,
  start,
  witness,
}) => {
  const engine = writePlugin(
    home,
    engineWith(`
      info: { turnMaintenanceMode: "background" },
      async maintain({ runtimeContext: { llm, allowDeferredCompactionExecution } }) {
        const ask = (purpose) => llm.complete({ purpose, messages: [{ role: "user", content: purpose }] });
        if (!allowDeferredCompactionExecution) return;
        await ask("maintaining");
        setTimeout(async () => console.log("Finished with", (await ask("later")).text), 300);
      },`),
  );
  const session = await start({ engine });
  const maintenance = Promise.withResolvers<void>();
  witness.plan({}, { hold: maintenance.promise }, { text: "the late answer" });
  expect((await say(session, "One.")).status).toBe("completed");
  maintenance.resolve();

  expect(await session.runner.quiet()).toBe(true);
  expect(await logsOf(session)).toMatchObject([{ under: "maintain", message: "Finished with the late answer" }]);
  const lane = (await stepsOf(session)).filter(({ background, kind }) => background && kind !== "request");
  expect(lane.map(({ kind, detail }) => detail ?? kind)).toEqual(["maintain", "maintaining", "later"]);
});
