import { readFileSync } from "node:fs";
import { join } from "node:path";
import JSON5 from "json5";
import { afterEach, expect, vi } from "vitest";
import { main } from "../../src/cli/index.ts";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { compare } from "../../src/lifecycle/workflows/compare/compare.ts";
import { COMPARED_ENGINES } from "../../src/lifecycle/workflows/compare/defaults.ts";
import { evaluationOf } from "../../src/lifecycle/workflows/compare/scoring.ts";
import { KeptEvaluations } from "../../src/lifecycle/workflows/evaluate/kept.ts";
import { replay } from "../../src/lifecycle/workflows/replay/replay.ts";
import { bundledScenario, COMPARISON_SCENARIOS } from "../../src/lifecycle/workflows/scenario/bundled.ts";
import { scenarioTextOf } from "../../src/lifecycle/workflows/scenario/from-session.ts";
import { entriesOf } from "../support/codex.ts";
import { writeFiles } from "../support/folders.ts";
import { stepsOf, writePlugin } from "../support/plugins.ts";
import { say, test } from "../support/sessions.ts";

afterEach(() => void vi.restoreAllMocks().unstubAllEnvs());

async function turnscopeCompare(home: string, ...args: string[]) {
  vi.stubEnv("TURNSCOPE_HOME", home);
  const stdout = vi.spyOn(console, "log").mockReset().mockReturnValue();
  const stderr = vi.spyOn(console, "error").mockReset().mockReturnValue();
  const status = await main(["compare", ...args], { hasDisplay: false });
  return { status, stdout: stdout.mock.calls.join("\n"), stderr: stderr.mock.calls.join("\n") };
}

test.for(COMPARISON_SCENARIOS)(
  "%s compacts natively under legacy, and in the engine under summarizing",
  async (name, { manager }) => {
    const scenario = await bundledScenario(name);
    const contenders = COMPARED_ENGINES.map((engine) => ({
      setup: { ...DEFAULT_SETUP, ...scenario.setup, projection: "structured", engine },
    }));
    const comparison = await compare(manager, scenario, contenders);
    const { runs, notes } = comparison;
    expect(evaluationOf(comparison).runs.map(({ best }) => best)).toEqual([true, false]);

    expect(notes.join("\n")).toMatch(
      /^.*not a real model's summaries.*\n.*structured, which OpenClaw lacks.*\nPrices are .* from a catalog.*$/,
    );
    expect(runs.map(({ turns }) => [...new Set(turns.flatMap(({ compactedBy }) => compactedBy))])).toEqual([
      ["codex-app-server"],
      ["engine"],
    ]);
    for (const { turns, totals, failures, cost } of runs) {
      const { input, cacheRead, output } = totals.spent;
      expect(cost).toBeCloseTo((input * 5 + cacheRead * 0.5 + output * 30) / 1e6, 8);
      expect(failures).toEqual([]);
      expect(totals.compactionCalls).toBe(totals.nativeCompactions + totals.engineCompactions);
      expect(totals.compactionCalls).toBeLessThanOrEqual(3);
      const at = turns.findIndex(({ compactedBy }) => compactedBy.length > 0);
      expect(turns[at]!.requestTokens).toBeLessThan(turns[at - 1]!.requestTokens!);
    }
    const [native, engine] = runs.map(({ pins }) => pins.flatMap(({ keptBy }) => keptBy));
    expect(native).toContain("native-summary");
    expect(engine).toContain("engine-summary");
    expect(engine).not.toContain("thread");
  },
);

test("the command takes engines and set-up files, and its JSON and page hold the model's own figures", async ({
  home,
  witness,
}) => {
  const pin = "<script>alert(1)</script>";
  writeFiles(home, {
    "scenario.json5": { pins: [pin], steps: [`Remember ${pin}. ${"Padding. ".repeat(60)}`, "Two.", "Three."] },
    "as-text.json5": `{ plugins: { slots: { contextEngine: "sliding-window" } }, turnscope: { projection: "per-turn" } }`,
  });
  witness.plan(...[100, 200, 300, 110, 210, 310].map((inputTokens) => ({ inputTokens, text: "Fine." })));
  const setups = ["--engine", "sliding-window", "--setup", join(home, "as-text.json5")];
  const flags = [
    "--projection",
    "structured",
    "--base-url",
    witness.baseUrl,
    "--token-budget",
    "200",
    "--json",
    "--html",
    join(home, "report.html"),
  ];
  const { status, stdout, stderr } = await turnscopeCompare(home, join(home, "scenario.json5"), ...setups, ...flags);

  expect(status).toBe(0);
  expect(stderr).toContain("[6/6] as-text");
  const { runs, notes } = JSON.parse(stdout);
  expect(runs).toMatchObject([
    {
      label: "sliding-window, structured",
      turns: [{ requestTokens: 100 }, { requestTokens: 200 }, { requestTokens: 300 }],
      totals: { inputTokens: 600, cachedTokens: 120, promptCacheKeys: 2 },
      pins: [{ state: "gone", goneSince: "assemble in turn 3" }],
    },
    {
      label: "as-text",
      totals: { inputTokens: 630, promptCacheKeys: 1 },
      pins: [{ state: "present", keptBy: expect.arrayContaining(["thread"]) }],
    },
  ]);
  expect(notes).toContainEqual(expect.stringMatching(/^as-text .* may still hold what its engine dropped/));
  expect(runs[1].diffs[0].lines).toEqual([]);
  expect(runs[1].diffs[2].lines).toContain("+<conversation_context>");

  const page = readFileSync(join(home, "report.html"), "utf8");
  expect(page).toContain("<td>600</td><td>630</td>");
  expect(page).toContain("&lt;script&gt;alert(1)");
  expect(page).not.toMatch(/<script|<link|\bsrc=|\bhref=|url\(|@import/);
});

test("a session is repeated with its steered messages, and its switches override no set-up", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const session = await start({ queueDebounceMs: 0, runtime: "codex" });
  const held = Promise.withResolvers<void>();
  witness.plan({ hold: held.promise });
  const first = session.submit("One.", { attended: true });
  await expect.poll(() => witness.requests.length).toBe(1);
  const steered = session.submit("Steered.", { attended: true });
  await expect.poll(async () => (await stepsOf(session)).find(({ kind }) => kind === "steer")?.status).toBe("ok");
  held.resolve();
  expect((await steered).spanId).toBe((await first).spanId);
  await say(session, "/runtime openclaw", "/model other", "Two.");

  const saved = JSON5.parse(await scenarioTextOf(session));
  expect(saved.steps).toEqual(["One.", "Steered.", "/model other", "/runtime openclaw", "Two."]);
  expect(saved.config.agents.defaults.models).toEqual({ "gpt-5.5": { agentRuntime: { id: "codex" } } });

  const { branch, done } = await replay(manager, session, 2);
  await done;
  expect((await entriesOf(branch))[0].chat).toContainEqual(expect.objectContaining({ text: "Steered." }));

  await manager.closeSession(session.id);
  writeFiles(home, { "saved.json5": saved });
  const flags = [
    "--projection",
    "structured",
    "--runtime",
    "codex",
    "--model",
    "gpt-5.5",
    "--base-url",
    witness.baseUrl,
  ];
  for (const source of [["--session", session.id], [join(home, "saved.json5")]]) {
    witness.requests.length = 0;
    const { stdout } = await turnscopeCompare(home, ...source, ...flags);
    const sent = witness.requests.map(({ texts, body, headers }) => [
      texts("user").at(-1),
      body.model,
      "x-codex-turn-metadata" in headers,
    ]);
    const oneRun = ["One.", "Steered.", "Two."].map((text) => [text, "gpt-5.5", true]);
    expect(sent).toEqual([...oneRun, ...oneRun]);
    expect(stdout).toMatch(/^Model( +gpt-5\.5 at 127\.0\.0\.1:\d+){2}$/m);
    expect(stdout.includes("/runtime openclaw, was left out")).toBe(source.length === 1);
  }
});

test("an unmet expectation and a broken plugin are named under the table, and fail the command", async ({
  home,
  witness,
}) => {
  writeFiles(home, { "scenario.json5": { steps: [{ say: "One.", expect: { inReply: "reply 1" } }] } });
  witness.plan({ inputTokens: 900 }, { inputTokens: 900 });
  const broken = writePlugin(home, `throw new Error("No database")`);
  const flags = ["legacy", broken, "summarizing"].flatMap((engine) => ["--engine", engine]);
  const { status, stdout } = await turnscopeCompare(
    home,
    join(home, "scenario.json5"),
    ...flags,
    "--base-url",
    witness.baseUrl,
  );
  expect(status).toBe(1);
  expect(stdout).toMatch(/^Cumulative input, tokens +900 +900$/m);
  expect(stdout.match(/^FAILED.*/gm)).toEqual([
    'FAILED summarizing: Step 1: "reply 1" is not in the reply',
    expect.stringMatching(/^FAILED fixture: .*No database/),
  ]);
});

test.for([
  [["--engine", "legacy"], "takes 2 to 6 set-ups"],
  [["--engine", "legacy", "--engine", "nonesuch"], 'no engine "nonesuch"'],
  [["day.jsonl"], "turnscope evaluate day.jsonl"],
  [["demo"], "switches engines"],
  [["--html", "."], "it is a folder"],
] as const)("%j is refused, and leaves no session", async ([args, cause], { home, manager }) => {
  expect(await turnscopeCompare(home, ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(manager.list()).toEqual([]);
});

test("a cancelled comparison reports what ran, and keeps no session for the rest", async ({ manager }) => {
  const cancellation = new AbortController();
  const contenders = COMPARED_ENGINES.map((engine) => ({ setup: { ...DEFAULT_SETUP, engine } }));
  const comparison = await compare(manager, await bundledScenario("long-chat"), contenders, {
    signal: cancellation.signal,
    onProgress: ({ done }) => done === 1 && cancellation.abort(),
  });
  expect(comparison).toMatchObject({ cancelled: true, runs: [{ label: "legacy", turns: [{ turn: 1 }] }] });
  expect(manager.list()).toHaveLength(1);
});

test("a session that ends in /new is judged by its last request, without the pins that were removed", async ({
  home,
  manager,
  start,
  witness,
}) => {
  const session = await start();
  await say(session, "/pin KEPT-1", "/pin DROPPED-2", "KEPT-1 and DROPPED-2.", "Two.", "/new");
  await session.setPins(["KEPT-1"]);
  await manager.closeSession(session.id);
  const { stdout } = await turnscopeCompare(home, "--session", session.id, "--base-url", witness.baseUrl, "--json");
  const { runs } = JSON.parse(stdout);
  const held = { setup: { projection: "auto" }, pins: [{ text: "KEPT-1", state: "present" }] };
  expect(runs).toMatchObject([held, held]);

  const kept = new KeptEvaluations(home);
  const diffsKept = () =>
    kept.list().flatMap(({ id }) => kept.read(id).runs.map(({ recall, real }) => [recall, real.diffs.length]));
  expect(diffsKept()).toEqual([
    [1, 0],
    [1, 2],
  ]);
  await kept.forget(runs[0].sessionId);
  expect(diffsKept()).toEqual([
    [1, 0],
    [1, 0],
  ]);
});
