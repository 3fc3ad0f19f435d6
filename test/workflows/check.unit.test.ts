import { expect, test } from "vitest";
import { Baseline } from "../../src/lifecycle/workflows/check/baseline.ts";
import { chat } from "../../src/lifecycle/workflows/check/histories.ts";
import { shrink } from "../../src/lifecycle/workflows/check/shrink.ts";
import { sketch } from "../support/sketch.ts";

test.for([0, 1, 137, 500])("a trial shrinks to the %i turns and the steps that its fault needs", async (turns) => {
  const steps = ["a", "b", "c", "d"].map((say) => ({ say }));
  let attempts = 0;
  const smallest = await shrink({ history: chat(500), steps }, async (trial) => {
    attempts += 1;
    return trial.history.length >= 2 * turns && /b.*d/.test(trial.steps.map(({ say }) => say).join());
  });
  expect(smallest).toEqual({ history: chat(500).slice(1000 - 2 * turns), steps: [steps[1], steps[3]] });
  expect(attempts).toBeLessThanOrEqual(14);
});

test("a baseline's entry excuses one failure, of its own case and severity", () => {
  const known = { case: "cjk", rule: "over-budget", severity: "warning" } as const;
  const baseline = new Baseline([known]);
  const asked = [{ ...known, case: "images" }, { ...known, severity: "error" as const }, known, known];
  expect(asked.map((failure) => baseline.excuses(failure))).toEqual([false, false, true, false]);
});

test("two engines with the same fault get a finding each", () => {
  const failing = { steps: { assemble: { error: "no index" } } };
  const other = { steps: { ...failing.steps, engine: { output: { info: { id: "other" }, methods: [] } } } };
  const { findings } = sketch().turns(2, failing).turn("Again", other).report();
  expect(findings.filter(({ rule }) => rule === "engine-error")).toMatchObject([
    { engine: "fixture", count: 2 },
    { engine: "other", count: 1 },
  ]);
});

test("a turn that was built and held back is told from one that was stopped", () => {
  const early = { ends: "unsent", steps: { before_prompt_build: false } } as const;
  const { entries } = sketch()
    .turn()
    .turn("Held", { ends: "unsent" })
    .turn("Stopped", early)
    .query("timeline", { limit: 3 });
  expect(entries.map(({ unsent }) => unsent)).toEqual([undefined, true, undefined]);
});
