import { describe, expect, test, vi } from "vitest";
import { examination, Examiner } from "../../src/lifecycle/analysis/examination.ts";
import { coverageOf } from "../../src/lifecycle/analysis/findings/coverage.ts";
import type { Rule } from "../../src/lifecycle/analysis/findings/rule.ts";
import { sketch } from "../support/sketch.ts";

/** A rule that objects to every turn, and remembers which it was asked about. */
function objector(id: string, fields: Partial<Rule> = {}) {
  const check = vi.fn(({ turn, input }) => {
    const place = { rootId: turn.id, view: "step" };
    return { severity: "warning", blame: "engine", subject: input.prompt, message: input.prompt, fix: "", place };
  });
  const asked = () => check.mock.calls.map(([{ turn }]) => turn.root.turn);
  return { id, version: 1, needs: [], scope: "turn", check, asked, ...fields } as Rule & { asked: typeof asked };
}

function fail(): never {
  throw new Error("out of order");
}

function examine({ conversation }, rules: Rule[], query = {}) {
  const report = new Examiner(conversation, rules).report({ pins: [], ...query });
  return { ...report, findings: report.findings.map(({ rule, message }) => `${rule}: ${message}`) };
}

describe("the report", () => {
  test("says which rules ran, and what the others lacked", () => {
    const rules = [
      objector("whole", { needs: ["assembly"] }),
      objector("none", { needs: ["assembly", "usage", "thread"] }),
      objector("part"),
      objector("part", { needs: ["usage"] }),
    ];
    expect(examine(sketch({ lacks: ["usage", "thread"] }).turn(), rules)).toEqual({
      findings: ["whole: Question 1", "part: Question 1"],
      rules: [
        { id: "whole", status: "ran" },
        { id: "none", status: "skipped", missing: ["usage", "thread"] },
        { id: "part", status: "ran", missing: ["usage"] },
      ],
    });
    expect(rules.map((rule) => rule.asked())).toEqual([[1], [], [1], []]);
  });

  test("skips a rule on requests until one has been captured", () => {
    const rules = [objector("reader", { needs: ["request"] })];
    const remote = sketch().turn("Unseen", { request: () => undefined });
    expect(examine(remote, rules).rules).toEqual([{ id: "reader", status: "skipped", missing: ["request"] }]);
    expect(examine(remote.turn(), rules).rules).toEqual([{ id: "reader", status: "ran" }]);
  });

  test.for(["turn", "entry", "compaction", "session"] as const)("loses only the %s rule that throws", (scope) => {
    const rules = [objector("before"), objector("broken", { scope, check: fail }), objector("after")];
    expect(examine(sketch().turn().compactThread(), rules)).toEqual({
      findings: ["before: Question 1", "after: Question 1"],
      rules: [
        { id: "before", status: "ran" },
        { id: "broken", status: "failed", error: "out of order" },
        { id: "after", status: "ran" },
      ],
    });
  });

  test("leaves out muted rules, and entries that were seen before", () => {
    const sketched = sketch().turns(2);
    const query = { muted: ["muted"], since: sketched.conversation.turns[0].id };
    expect(examine(sketched, [objector("muted"), objector("heard")], query).findings).toEqual(["heard: Question 2"]);
  });

  test("folds repeats into one finding", () => {
    const sketched = sketch({ steps: { commitTurn: { output: { status: "duplicate" } } } }).turns(3);
    const rootIds = sketched.conversation.turns.map(({ id }) => id);
    expect(sketched.report().findings).toMatchObject([{ rule: "turn-not-committed", turn: 1, count: 3, rootIds }]);
  });
});

describe("the work", () => {
  /** The same recording, as another launch would read it. */
  function launch(kept: Map<string, unknown>) {
    const sketched = sketch().turns(2);
    Object.assign(sketched.source, { kept });
    return sketched;
  }
  const BOTH = ["rule: Question 1", "rule: Question 2"];

  test("on a new turn is that turn alone", () => {
    const [sketched, rule] = [sketch().turns(2), objector("rule")];
    examine(sketched, [rule]);
    expect(examine(sketched.turn(), [rule]).findings).toEqual([...BOTH, "rule: Question 3"]);
    expect(rule.asked()).toEqual([1, 2, 3]);
  });

  test.for([
    ["is kept for the same version of a rule", 1, []],
    ["is done again for another version", 2, [1, 2]],
  ] as const)("%s", ([, version, asked]) => {
    const [kept, later] = [new Map(), objector("rule", { version })];
    examine(launch(kept), [objector("rule")]);
    expect(examine(launch(kept), [later]).findings).toEqual(BOTH);
    expect(later.asked()).toEqual(asked);
  });

  test("is never kept when a rule failed", () => {
    const kept = new Map();
    expect(examine(launch(kept), [objector("rule", { check: fail })]).rules).toMatchObject([{ status: "failed" }]);
    expect(examine(launch(kept), [objector("rule")])).toEqual({
      findings: BOTH,
      rules: [{ id: "rule", status: "ran" }],
    });
  });

  test("stops when its time is up, and reports once the last turn is done", () => {
    const sketched = sketch({ steps: { assemble: { error: "no index" } } }).turns(3);
    const from = (start: number) => examination(sketched.conversation, { pins: [], from: start, forMs: 0 });
    expect([from(0), from(1), from(2)]).toEqual([
      { examined: 1, turns: 3 },
      { examined: 2, turns: 3 },
      { examined: 3, turns: 3, ...sketched.report() },
    ]);
  });
});

describe("the coverage", () => {
  test("has only a count when every rule ran", () => {
    expect(coverageOf([{ id: "a", status: "ran" }])).toEqual({ summary: "1 rule ran", failures: [], gaps: [] });
  });

  test("names each failure, and groups the other rules by what they lacked", () => {
    const coverage = coverageOf([
      { id: "a", status: "ran" },
      { id: "b", status: "ran", missing: ["thread"] },
      { id: "c", status: "skipped", missing: ["assembly"] },
      { id: "d", status: "skipped", missing: ["request", "usage"] },
      { id: "e", status: "skipped", missing: ["assembly"] },
      { id: "f", status: "failed", error: "out of order" },
    ]);
    expect(coverage).toEqual({
      summary: "2 rules ran, 3 skipped, 1 failed",
      failures: ["The rule f failed, so it may have missed something: out of order"],
      gaps: [
        "Skipped without the engine's calls: c, e.",
        "Skipped without captured requests and the provider's token counts: d.",
        "Ran in part without Codex's thread: b.",
      ],
    });
  });
});
