import { describe, expect, test, vi } from "vitest";
import {
  assembleHarnessContextEngine,
  bootstrapHarnessContextEngine,
  buildHarnessContextEngineRuntimeContext,
  buildHarnessContextEngineRuntimeContextFromUsage,
  finalizeHarnessContextEngineTurn,
  runHarnessContextEngineMaintenance,
} from "../../src/lifecycle/app/index.ts";
import { DURABLE_TRANSCRIPT } from "../../src/lifecycle/domain/engine/capabilities.ts";

const session = { sessionId: "s", sessionFile: "s.jsonl" };
const [old, asked, answered] = ["old", "asked", "answered"].map((content) => ({ role: "user", content }));

/** An engine with these methods, each of which notes its call. Those named in `failing` then throw. */
function engineWith(methods: string[], failing: string[] = []) {
  const calls: string[] = [];
  const params: Record<string, any> = {};
  const method = (name: string) => async (given) => {
    calls.push(name);
    params[name] = given;
    if (failing.includes(name)) throw new Error(`${name} broke`);
  };
  const contextEngine: any = {
    info: { id: "e", name: "E" },
    ...Object.fromEntries(methods.map((name) => [name, method(name)])),
  };
  return { contextEngine, calls, params, warn: vi.fn(), log: vi.fn() };
}

const finalize = (engine, outcome = {}) =>
  finalizeHarnessContextEngineTurn({
    ...engine,
    sessionIdUsed: "s",
    sessionFile: "s.jsonl",
    promptError: false,
    aborted: false,
    yieldAborted: false,
    messagesSnapshot: [old, asked, answered],
    prePromptMessageCount: 1,
    ...outcome,
  });

describe("bootstrap", () => {
  test.for([
    [true, ["bootstrap", "maintain"]],
    [false, []],
  ])("with a session file: %s", async ([hadSessionFile, expected]: any) => {
    const engine = engineWith(["bootstrap", "maintain"]);
    await bootstrapHarnessContextEngine({ ...engine, ...session, hadSessionFile });
    expect(engine.calls).toEqual(expected);
  });

  test("a failure is a warning", async () => {
    const engine = engineWith(["bootstrap", "maintain"], ["bootstrap"]);
    await bootstrapHarnessContextEngine({ ...engine, ...session, hadSessionFile: true });
    expect(engine.warn).toHaveBeenCalledWith(expect.stringContaining("bootstrap broke"));
    expect(engine.log).toHaveBeenLastCalledWith("codex context engine bootstrap failed");
  });
});

test("assemble passes the model's id on, and refuses a result without messages", async () => {
  const engine = engineWith(["assemble"]);
  await expect(assembleHarnessContextEngine({ ...engine, ...session, messages: [old], modelId: "m" })).rejects.toThrow(
    "assemble returned an invalid result",
  );
  expect(engine.params.assemble).toMatchObject({ messages: [old], model: "m" });
  expect(await assembleHarnessContextEngine({ ...session, messages: [] })).toBeUndefined();
});

describe("finalize", () => {
  test.for([
    [
      ["afterTurn", "ingestBatch", "ingest"],
      ["afterTurn"],
      { messages: [old, asked, answered], prePromptMessageCount: 1 },
    ],
    [["ingestBatch", "ingest"], ["ingestBatch"], { messages: [asked, answered] }],
    [["ingest"], ["ingest", "ingest"], { message: answered }],
  ])("an engine with %j gets %j, then maintenance", async ([methods, expected, params]: any) => {
    const engine = engineWith([...methods, "maintain"]);
    expect(await finalize(engine)).toEqual({ postTurnFinalizationSucceeded: true });
    expect(engine.calls).toEqual([...expected, "maintain"]);
    expect(engine.params[expected[0]]).toMatchObject(params);
  });

  test.for([
    [{ promptError: true }, "prompt error"],
    [{ aborted: true }, "aborted"],
    [{ yieldAborted: true }, "yielded"],
  ])("%j still gets afterTurn, and no maintenance", async ([outcome, reason]: any) => {
    const engine = engineWith(["afterTurn", "maintain"]);
    await finalize(engine, outcome);
    expect(engine.calls).toEqual(["afterTurn"]);
    expect(engine.log).toHaveBeenLastCalledWith("codex context engine maintenance skipped", { reason });
  });

  test("a durable engine's turn without anchors is reported as not handed over", async () => {
    const engine = engineWith(["commitTurn", "afterTurn", "maintain"]);
    engine.contextEngine.info.transcriptSemantics = DURABLE_TRANSCRIPT;
    expect(await finalize(engine)).toEqual({ postTurnFinalizationSucceeded: false });
    expect(engine.calls).toEqual(["afterTurn"]);
    expect(engine.warn).toHaveBeenCalledWith(expect.stringMatching(/commitTurn failed: .*anchors/));
  });

  test("a failed hand-over is a warning, is reported, and is not maintained", async () => {
    const engine = engineWith(["ingest", "maintain"], ["ingest"]);
    expect(await finalize(engine)).toEqual({ postTurnFinalizationSucceeded: false });
    expect(engine.calls).toEqual(["ingest", "ingest"]);
    expect(engine.warn).toHaveBeenCalledWith("context engine ingest failed: ingest broke");
  });
});

test("failed maintenance is a warning", async () => {
  const engine = engineWith(["maintain"], ["maintain"]);
  expect(await runHarnessContextEngineMaintenance({ ...engine, ...session, reason: "turn" })).toBeUndefined();
  expect(engine.warn).toHaveBeenCalledWith(expect.stringContaining("maintain broke"));
});

test("the runtime context counts the last call's prompt, cached or not", () => {
  const params = { attempt: { model: "m" }, workspaceDir: "/w", agentDir: "/a", tokenBudget: 900 };
  expect(buildHarnessContextEngineRuntimeContext(params)).toEqual({
    model: "m",
    cwd: "/w",
    workspaceDir: "/w",
    agentDir: "/a",
    tokenBudget: 900,
  });
  const lastCallUsage = { input: 60, cacheRead: 40, output: 5 };
  expect(buildHarnessContextEngineRuntimeContextFromUsage({ ...params, lastCallUsage }).currentTokenCount).toBe(100);
});
