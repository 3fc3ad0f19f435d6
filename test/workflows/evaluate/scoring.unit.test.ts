import { globSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { evaluationText } from "../../../src/cli/evaluation-text.ts";
import { DEFAULT_SETUP } from "../../../src/lifecycle/domain/settings/setup.ts";
import { KeptEvaluations } from "../../../src/lifecycle/workflows/evaluate/kept.ts";
import { readBaseline, regressionsIn } from "../../../src/lifecycle/workflows/evaluate/score/gates.ts";
import { intervalOf, meanOf } from "../../../src/lifecycle/workflows/evaluate/score/statistics.ts";
import { decide } from "../../../src/lifecycle/workflows/evaluate/score/verdict.ts";
import { candidatesOf } from "../../../src/lifecycle/workflows/evaluate/sweep.ts";
import { evaluationPage } from "../../../src/report/page.tsx";
import { evaluated } from "../../support/evaluations.ts";
import { test } from "../../support/home.ts";
import { filler, turn, writeSession } from "../../support/played-sessions.ts";
import { writePlugin } from "../../support/plugins.ts";
import { startWitness } from "../../support/witness.ts";

const SESSION = [
  turn("Use <b>SHOP-12</b> and src/a.ts."),
  ...[1, 2].map((at) => turn(`Part ${at}.`, [`make part${at}`, filler(1500)])),
  turn("Finish.", ["close SHOP-12"]),
];

describe("the verdict", () => {
  /** It misses everything in the first `missed` of its turns. */
  function run(label: string, missed: number, cost: number, more = {}, length = 30): any {
    const turns = Array.from({ length }, (_unused, at) => ({ needed: 2, held: at < missed ? 0 : 2 }));
    const misses = turns.slice(0, missed).map((_turn, at) => ({ fact: `name-${at}` }));
    return { label, cost, turns, misses, recall: 1 - missed / length, ...more };
  }
  const judged = (runs, gateway?) => {
    const decision = decide(runs, { pricing: { unit: "usd" } as any, gateway });
    return [decision.verdict, decision.runs.flatMap((each: any) => (each.best ? each.label : [])).join()];
  };
  const now = (missed: number, cost: number) => run("now", missed, cost, { isCurrent: true }, 100);
  const other = (label: string, missed: number, cost: number) => run(label, missed, cost, {}, 100);
  const checked = (modelled: number) => ({
    calibration: { modelled, real: 10 },
    days: 10,
    canBeSet: ({ label }) => label !== "ours",
  });

  test("calls a tie only what is shown to be one", () => {
    expect(judged([run("a", 0, 1), run("b", 0, 1.02)])).toEqual([
      expect.stringMatching(/^It is a tie: a has .* and b has/),
      "",
    ]);
    expect(judged([run("a", 0, 1, {}, 3), run("b", 0, 1.02, {}, 3)])).toEqual([
      expect.stringMatching(/^Cannot tell/),
      "",
    ]);
    expect(judged([run("a", 0, 3), run("b", 3, 1)])).toEqual([
      expect.stringMatching(/^Cannot tell, .* b has 90% recall for \$1.00/),
      "",
    ]);
  });

  test("takes each pin as a sample of its own", () => {
    const pinned = (label: string, held: number, cost: number) => {
      const probes = Array.from({ length: 5 }, () => ({ held }));
      return { ...run(label, 0, cost), recall: held, turns: [{ needed: 5, held: 5 * held, probes }] };
    };
    expect(judged([pinned("keeps", 1, 2), pinned("drops", 0, 1)])).toEqual([
      "Use keeps: 100% recall for $2.00. drops has 0% recall for $1.00, and recalls less.",
      "keeps",
    ]);
  });

  test("marks the one that it names, names those that failed, and never names what OpenClaw lacks", () => {
    const runs = [
      run("a", 0, 4),
      run("b", 0, 2),
      run("c", 0, 1, { isOursAlone: true }),
      { label: "d", failure: "Broken" },
    ];
    expect(judged(runs)).toEqual([expect.stringMatching(/^Use b: 100% recall for \$2.00\..* Failed: d\.$/), "b"]);
  });

  test("on a gateway is a change, with its saving for a month and what it forgets", () => {
    expect(judged([now(0, 10), other("b", 1, 6), other("c", 40, 2), other("ours", 0, 1)], checked(11))).toEqual([
      expect.stringMatching(
        /^Change to b: it saves 40%, or \$12.00 a month .* forget 1 more name, such as name-0\. Left out.*: ours\.$/,
      ),
      "b",
    ]);
    expect(judged([now(0, 10), other("b", 0, 9.8), other("c", 40, 2)], checked(9))).toEqual([
      expect.stringMatching(/^Keep what you have/),
      "now",
    ]);
  });

  test("says first that the model is off, and then recommends nothing", () => {
    expect(judged([now(0, 8), other("b", 0, 1)], checked(8))).toEqual([
      expect.stringMatching(/^The model is 20% off.*nothing is recommended/),
      "",
    ]);
  });

  test("has an interval that is Wilson's", () => {
    expect(intervalOf([...Array(8).fill(1), 0, 0])).toEqual([expect.closeTo(0.49, 2), expect.closeTo(0.943, 2)]);
    expect([meanOf([]), intervalOf([])]).toEqual([null, null]);
  });
});

describe("a sweep", () => {
  test("varies each key only for the engines that have it", async ({ home }) => {
    const plugin = writePlugin(home, "", { manifest: { configSchema: { properties: { tail: {} } } } });
    const base = { ...DEFAULT_SETUP, plugins: { fixture: { config: { other: 1 } } } };
    const all = await candidatesOf(
      base,
      ["legacy", plugin],
      ["token-budget = 8K", "tail.size=4, all", "projection=Structured"],
    );
    expect(
      all.map(({ label, setup }) => [label, setup.tokenBudget, setup.projection, setup.plugins.fixture?.config]),
    ).toEqual([
      ["legacy, tokenBudget=8K", 8000, "auto", undefined],
      ["fixture, tokenBudget=8K, tail.size=4, Structured", 8000, "structured", { other: 1, tail: { size: 4 } }],
      ["fixture, tokenBudget=8K, tail.size=all, Structured", 8000, "structured", { other: 1, tail: { size: "all" } }],
    ]);
  });

  test.for([
    [["tokenBudget"], "not of the form"],
    [["tokenBudget=32,000"], "tokenBudget 32"],
    [["projection=sideways"], "projection sideways"],
    [["tail=1"], "None of these engines has tail"],
    [["tokenBudget=1k", "tokenBudget=2k"], "swept twice"],
    [[`tokenBudget=${Array.from({ length: 25 }, (_unused, at) => 1000 + at).join()}`], "limit of 24"],
  ] as const)("%j is refused", async ([sweeps, cause]) => {
    await expect(candidatesOf(DEFAULT_SETUP, ["summarizing"], [...sweeps])).rejects.toThrow(cause);
  });
});

test("a real model is paid only after consent, up to a limit, and once for each input", async ({ home }) => {
  const witness = await startWitness();
  const providers = {
    acme: { models: [{ id: "gpt-5.5", cost: { input: 1000, output: 0, cacheRead: 0, cacheWrite: 0 } }] },
  };
  const model = { modelSource: "endpoint", baseUrl: witness.baseUrl, providers };
  const setup = {
    ...model,
    engine: "summarizing",
    projection: "structured",
    tokenBudget: 2000,
    codexConfig: { model_context_window: 100_000 },
  };
  const [file, estimates] = [writeSession(home, SESSION), [] as any[]];
  const questions = [{ ask: "Which ticket?", expect: "SHOP-12" }];
  const attempt = (allowance?: object) =>
    evaluated(home, [file], { setup, questions }, { allow: async (estimate) => (estimates.push(estimate), allowance) });
  try {
    expect([await attempt(), witness.requests]).toEqual([undefined, []]);
    const stopped = await attempt({ limit: 1 });
    expect(stopped.runs[0].failure).toMatch(/^Turn 3: Stopped.*limit of \$1\.00/);
    expect([stopped.spent.calls, witness.requests.length, stopped.spent.cost < 1]).toEqual([1, 1, true]);

    witness.plan({}, {}, { text: "It is shop-12." });
    const paid = await attempt({});
    expect(estimates.map(({ calls }) => calls)).toEqual([4, 4, 3]);
    expect(estimates[2].cost / paid.spent.cost).toBeCloseTo(1, 0);
    expect(witness.last.all).toMatch(/reply 3.*Which ticket\?/s);
    expect(paid.runs[0].answers).toEqual([
      { session: 0, ask: "Which ticket?", answer: "It is shop-12.", correct: true },
    ]);

    const again = await attempt();
    expect([again.runs, again.spent.calls, witness.requests.length]).toEqual([paid.runs, 0, 4]);
    for (const cached of globSync(join(home, "summaries", "*", "*.json"))) writeFileSync(cached, "{");
    witness.plan({ error: "No credit" });
    expect((await attempt({})).runs[0].failure).toMatch(/^Turn 2: .*No credit/);
  } finally {
    witness.close();
  }
});

test("a result is kept, shown within 100 columns and as an inert page, and held to a baseline", async ({ home }) => {
  const file = writeSession(home, SESSION, `${"<script>長い名前".repeat(12)}.jsonl`);
  const request = { setup: { projection: "structured" }, engines: ["sliding-window", "nonesuch".repeat(9)] };
  const [good, bad] = [
    await evaluated(home, [file], request),
    await evaluated(home, [file], { ...request, setup: { ...request.setup, tokenBudget: 2000 } }),
  ];
  const kept = new KeptEvaluations(home);
  expect(kept.list().map(({ id }) => kept.read(id))).toEqual([bad, good]);
  expect(bad.runs[1]).toMatchObject({ failure: expect.stringContaining("There is no engine"), recall: null });

  const text = evaluationText(bad, []);
  expect(text).toMatch(/turn 4: SHOP-12, lost by assemble in turn 3.*FAILED nonesuch/s);
  expect(Math.max(...text.split("\n").map((line) => line.replace(/[長い名前]/g, "xx").length))).toBeLessThanOrEqual(
    100,
  );
  expect(evaluationPage(bad)).toContain("<code>SHOP-12</code>");
  expect(evaluationPage(bad)).not.toMatch(/<script|<link|\bsrc=|\bhref=|url\(|NaN|Infinity/);

  writeFileSync(join(home, "baseline.json"), `\uFEFF${JSON.stringify(good)}\r\n`);
  const baseline = await readBaseline(join(home, "baseline.json"));
  expect(regressionsIn(good, { baseline, minRecall: 1 })).toEqual([]);
  expect(regressionsIn(bad, { baseline, minRecall: 0.5 })).toEqual([
    "sliding-window: recall is 0.0%, under the minimum of 50%.",
    "sliding-window: recall fell from 100% to 0%.",
    expect.stringMatching(/^sliding-window: cost rose from/),
  ]);
  expect(regressionsIn({ ...good, sessions: [] }, { baseline })).toEqual(["The baseline is of other sessions."]);
  expect(regressionsIn({ ...good, runs: [] }, { baseline })).toEqual([
    expect.stringContaining("none of these set-ups"),
  ]);
});
