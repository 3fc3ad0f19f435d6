import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { check } from "../../src/lifecycle/workflows/check/check.ts";
import { findingsIn } from "../../src/lifecycle/workflows/scenario/expectations.ts";
import { writeFiles } from "../support/folders.ts";
import { engineWith, errorOf, told, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

const imports = `import { readSessionTranscriptVisibleMessageDelta as readDelta } from "openclaw/plugin-sdk/session-transcript-runtime";`;
const runtime = "openclaw";
const errorsIn = async (session) =>
  (await findingsIn(session)).filter(({ rule }) => ["engine-error", "not-provided"].includes(rule));

test("an engine reads what is new from its cursor, and gets a sub-agent's spawn, end and rollback", async ({
  start,
  home,
}) => {
  const members = `async assemble({ messages, sessionId }) {
      const page = await readDelta({ sessionId, cursor: globalThis.cursor });
      globalThis.cursor = page.cursor;
      tell("new", page.entries.map(({ message }) => message.role));
      return { messages, estimatedTokens: 0 };
    },
    async prepareSubagentSpawn({ contextMode, childSessionId: sessionId, childSessionKey, parentSessionKey }) {
      globalThis.child = { sessionId, childSessionKey };
      tell("child", [contextMode, parentSessionKey, (await readDelta({ sessionId })).entries.length]);
      return { rollback: () => tell("child", "rolled back") };
    },
    onSubagentEnded: async ({ reason, childSessionKey }) => tell("child", [reason, childSessionKey === child.childSessionKey]),`;
  const session = await start({ runtime, engine: writePlugin(home, engineWith(members), { imports }) });
  await say(session, "One.", "Two.", "/subagent", "/subagent fork failed", "Three.");
  expect(await told(session, "new")).toEqual([[], ["user", "assistant"], ["user", "assistant"]]);
  expect(await told(session, "child")).toEqual([
    ["isolated", "agent:main:main", 0],
    ["completed", true],
    ["fork", "agent:main:main", 4],
    "rolled back",
  ]);
  await expect(say(session, "/subagent twice")).rejects.toThrow("/subagent takes isolated or fork");
});

test("services start in order and stop in reverse, and one that throws costs only itself", async ({ start, home }) => {
  const body = `for (const id of ["first", "broken", "last"]) api.registerService({ id,
    start(ctx) { if (id === "broken") throw new Error("no port"); tell("service", "start " + id); },
    stop(ctx) { tell("service", "stop " + id); fs.writeFileSync(ctx.workspaceDir + "/" + id, ctx.stateDir); } });`;
  const session = await start({ runtime, engine: writePlugin(home, body, { imports: `import fs from "node:fs";` }) });
  await say(session, "One.", "/engine legacy");
  expect(await told(session, "service")).toEqual([
    "start first",
    "start last",
    "stop last",
    "stop broken",
    "stop first",
  ]);
  expect(existsSync(join(session.store.workspace, "first"))).toBe(true);
  expect(await errorsIn(session)).toMatchObject([
    { blame: "engine", message: expect.stringContaining("The start of the service broken failed: no port") },
  ]);
});

test("modelAuth gives only the keys whose variables the plugin was granted", async ({ start, home }) => {
  for (const name of ["ANTHROPIC_API_KEY", "GEMINI_API_KEY"]) vi.stubEnv(name, `key-in-${name}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const body = `api.registerCommand({ name: "key", handler: ({ args: provider }) =>
    api.runtime.modelAuth.getApiKeyForModel({ model: { provider } })
      .then(({ apiKey, mode }) => ({ text: mode + " " + apiKey.slice(0, 9) }), ({ message }) => ({ text: message })) });`;
  const session = await start({
    engine: writePlugin(home, body),
    plugins: { fixture: { env: ["ANTHROPIC_API_KEY"] } },
  });
  expect((await say(session, "/key anthropic")).text).toBe("api-key key-in-AN");
  expect((await say(session, "/key ollama")).text).toBe("api-key ollama-lo");
  expect((await say(session, "/key google")).text).toBe(
    "The key of google is not provided by Turnscope: set GEMINI_API_KEY, and name it in plugins.entries.fixture.env",
  );
});

test("what Turnscope lacks is its gap, and what the engine gets wrong is still the engine's", async ({
  start,
  home,
}) => {
  const uses = {
    "api.runtime.subagent": `api.runtime.subagent.run({})`,
    "api.runtime.events": `kept.onAgentEvent()`,
    "api.enqueueNextTurnInjection": `api.enqueueNextTurnInjection({})`,
    "openclaw/plugin-sdk/core.jsonResult": `core.jsonResult({})`,
    "openclaw/plugin-sdk/llm": `await import("openclaw/plugin-sdk/llm")`,
    "a member of its own invention": `api.usage.record()`,
    "a fault beside a probe": `api.runtime.subagent?.run ?? messages[99].role`,
  };
  const lines = Object.entries(uses).map(([name, use]) => `if (prompt === ${JSON.stringify(name)}) ${use};`);
  const root = writeFiles(join(home, "typed"), {
    "index.ts": `import * as core from "openclaw/plugin-sdk/core";
      export default function register(api: any) {
        const kept = api.runtime.events;
        ${engineWith(`async assemble({ prompt, messages }) {\n${lines.join("\n")}\n},`)}
      }`,
  });
  const session = await start({ runtime, engine: root });
  const gaps: unknown[] = [];
  for (const name of Object.keys(uses)) {
    await say(session, name);
    gaps.push(/^(\S+) is not provided by Turnscope/.exec((await errorOf(session, "assemble"))!.message)?.[1]);
  }
  expect(gaps).toEqual([...Object.keys(uses).slice(0, 5), undefined, undefined]);
  const blames = (await errorsIn(session)).map(({ rule, blame }) => `${rule} ${blame}`);
  expect(blames.toSorted()).toEqual([
    ...Array(2).fill("engine-error engine"),
    ...Array(5).fill("not-provided turnscope"),
  ]);
});

test.for([
  ["failed", `throw new Error("nothing to undo")`, /rollback failed: nothing to undo/],
  ["skipped", `api.runtime.subagent.deleteSession()`, /api.runtime.subagent is not provided by Turnscope/],
] as const)(
  "check's sub-agent case is %s when the rollback does: %s",
  async ([status, code, says], { manager, home }) => {
    const engine = writePlugin(home, engineWith(`prepareSubagentSpawn: async () => ({ rollback() { ${code}; } }),`));
    const options = { signal: new AbortController().signal, only: ["subagents"] };
    const [result] = await Array.fromAsync(check(manager, { ...DEFAULT_SETUP, runtime, engine }, options));
    expect([result.status, result.reason ?? result.failures.join()]).toEqual([status, expect.stringMatching(says)]);
  },
);
