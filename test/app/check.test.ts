import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { describeCheck } from "../../src/cli/check-report.ts";
import { checkEngine, planCheck, updatedBaseline } from "../../src/lifecycle/app/commands/check.ts";
import { planRun, run } from "../../src/lifecycle/app/commands/run.ts";
import { DURABLE_TRANSCRIPT } from "../../src/lifecycle/domain/engine/capabilities.ts";
import { listenOnLoopback, portOf } from "../../src/lifecycle/support/loopback.ts";
import { turnscope } from "../support/cli.ts";
import { engineWith, writePlugin } from "../support/plugins.ts";
import { test } from "../support/sessions.ts";

const DURABLE = `info: { transcriptSemantics: ${JSON.stringify(DURABLE_TRANSCRIPT)} }, commitTurn: async () => ({ status: "committed" }),`;
const signal = new AbortController().signal;
const quietly = { signal, onCase() {}, onNote() {}, onStart() {}, onStep() {} };

test("an engine that does what legacy does is not at fault for a tiny budget", async ({ home, manager }) => {
  const plan = await planCheck(writePlugin(home, engineWith(DURABLE)), { case: ["tiny-budget"] });
  const { ok, findings } = await checkEngine(manager, plan, quietly);
  expect([ok, findings.filter(({ rule }) => rule === "over-budget")[0]]).toMatchObject([true, { blame: "input" }]);
});

test("an engine whose server refuses everything fails, with its logs and what it asked for", async ({
  home,
  manager,
}) => {
  const server = await listenOnLoopback(async (_request, response) => void response.writeHead(500).end());
  onTestFinished(() => server.close().closeAllConnections());
  const assemble = `async assemble({ messages }) {
    const { status } = await fetch("http://127.0.0.1:${portOf(server)}/recall?key=hidden");
    api.logger.warn("Recall gave " + status);
    api.logger.debug("Asked " + typeof api.runtime.subagent);
    return { messages, estimatedTokens: 0 };
  },`;
  const flags = { runtime: "openclaw", baseline: join(home, "none"), updateBaseline: true } as const;
  const plan = await planCheck(writePlugin(home, engineWith(DURABLE + assemble)), {
    ...flags,
    case: ["images"],
    verbose: true,
  });
  const report = await checkEngine(manager, plan, quietly);

  expect(report).toMatchObject({
    verdict: { runsInOpenClaw: true, correct: false },
    logs: [{ plugin: "fixture", level: "warn", message: "Recall gave 500", count: 2 }],
    lacking: ["api.runtime.subagent"],
  });
  const known = updatedBaseline(plan, report);
  expect(known).toEqual([{ case: "images", rule: "failure-only-logged", severity: "error" }]);
  expect(describeCheck(report, {})).toMatch(
    /^Runs in OpenClaw +yes\nCorrect +no.*\nCost.*answered 500.*×2: Recall gave 500.*subagent/s,
  );
  expect(describeCheck(report, { verbose: true })).toContain("debug fixture: Asked undefined");
  expect(JSON.stringify(report)).not.toContain("hidden");
});

test("a failure comes with the least history that shows it, as a scenario that fails too", async ({
  home,
  manager,
}) => {
  const assemble = `async assemble({ messages }) {
    if (messages.some(({ content }) => Array.isArray(content) && content.every(({ type }) => type === "image"))) throw new Error("no text");
    return { messages, estimatedTokens: 0 };
  },`;
  const plan = await planCheck(writePlugin(home, engineWith(DURABLE + assemble)), {
    case: ["images"],
    runtime: "openclaw",
  });
  const { ok, cases } = await checkEngine(manager, plan, quietly);
  expect([ok, cases[0].faults]).toMatchObject([false, [{ rule: "engine-error", historyMessages: 4, steps: 1 }]]);
  expect(manager.list().map(({ id }) => id)).toEqual([cases[0].sessionId]);

  const again = await run(manager, await planRun(cases[0].faults[0].scenario, {}), quietly);
  expect(again.failures).toEqual([
    { step: 1, message: expect.stringMatching(/engine-error: assemble failed: no text/) },
  ]);
  expect(again.findings).toMatchObject([{ rule: "engine-error", engine: "fixture" }]);
});

test("an engine that OpenClaw would not run fails, until a baseline knows that", async ({ home, manager }) => {
  const engine = writePlugin(home, engineWith());
  const args = ["check", engine, "--case", "repeated-commit"];
  const { status, stdout } = await turnscope(home, [...args, "--junit", "out/report.xml"]);
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/^Runs in OpenClaw +no\n.*would run legacy in place of fixture/),
  ]);
  expect(readFileSync(join(home, "out", "report.xml"), "utf8")).toMatch(/runs-in-openclaw.*<failure[^<]*lacks/);

  const baseline = join(home, "known.json");
  const checked = async (flags: object, name = engine) =>
    checkEngine(manager, await planCheck(name, { case: ["repeated-commit"], ...flags }), quietly);
  await expect(checked({ baseline })).rejects.toThrow("--update-baseline");
  await expect(checked({ host: "openclaw" })).rejects.toThrow("--host spec");
  expect((await turnscope(home, [...args, "--baseline", baseline, "--update-baseline"])).status).toBe(0);
  expect(await checked({ baseline })).toMatchObject({ ok: true, verdict: { runsInOpenClaw: false }, fixed: [] });
  expect(await checked({ baseline, case: ["subagents"] }, "legacy")).toMatchObject({
    fixed: [{ rule: "engine-bypassed" }],
  });
});

test("the demo stays on the engine that was named", async () => {
  const switchesIn = async (flags: object) =>
    (await planRun("demo", flags)).scenario.steps.filter(({ say }) => say.startsWith("/engine"));
  expect(await switchesIn({})).not.toEqual([]);
  expect(await switchesIn({ engine: "sliding-window" })).toEqual([]);
});
