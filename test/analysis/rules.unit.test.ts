import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Examiner } from "../../src/lifecycle/analysis/examination.ts";
import { RULE_IDS, RULES } from "../../src/lifecycle/analysis/rules/index.ts";
import { chat } from "../../src/lifecycle/workflows/check/histories.ts";
import { ROOT } from "../support/folders.ts";
import { matching, seen, type RuleCases } from "../support/rule-cases.ts";
import { sketch } from "../support/sketch.ts";

const FILES = import.meta.glob<RuleCases>("./rules/*.ts", { eager: true, import: "default" });
const CASES = Object.entries(FILES).map(([path, cases]) => ({ id: basename(path, ".ts"), ...cases }));

test("every rule has a file of cases, and there is no other", () => {
  expect(new Set(CASES.map(({ id }) => id))).toEqual(new Set(RULE_IDS));
});

test("the manual has a row for every rule, and for no other", () => {
  const manual = readFileSync(join(ROOT, "docs", "findings.md"), "utf8");
  const rows = [...manual.matchAll(/^\| `([a-z-]+)` +\| (?:error|warning|info)/gm)].map(([, id]) => id);
  expect(rows).toEqual(RULE_IDS);
});

test("every rule runs on a sound conversation, and finds nothing", () => {
  const sound = sketch({ history: chat(10) })
    .turns(2)
    .compact()
    .turns(2)
    .compactThread()
    .turn()
    .startOver()
    .turn();
  expect(sound.report()).toEqual({ findings: [], rules: RULE_IDS.map((id) => ({ id, status: "ran" })) });
});

describe.each(CASES)("$id", ({ id, triggers, nearMisses }) => {
  const ways = RULES.filter((rule) => rule.id === id);
  const examine = ({ conversation }, pins: string[] = [], rules = ways) =>
    new Examiner(conversation, rules).report({ pins });

  test.for(Object.entries(triggers))("finds %s", async ([, { given, pins, ...expected }]) => {
    const sketched = given();
    const { findings, rules } = examine(sketched, pins);
    expect(rules).toMatchObject([{ id, status: "ran" }]);
    expect(await Promise.all(findings.map((finding) => seen(finding, sketched)))).toEqual([matching(expected)]);
  });

  test.for(Object.entries(nearMisses))("passes %s", ([, { given, pins, turns }]) => {
    const sketched = given();
    const statuses = sketched.conversation.turns.map(({ root }) => root.output?.status);
    expect(statuses).toEqual(turns ?? Array.from({ length: statuses.length || 1 }, () => "completed"));
    expect(examine(sketched, pins)).toMatchObject({ findings: [], rules: [{ id, status: "ran" }] });
  });

  test("has a trigger for each of its ways, and as many near misses", () => {
    const isTriggered = (way) =>
      Object.values(triggers).some(({ given, pins }) => examine(given(), pins, [way]).findings.length > 0);
    expect(ways.filter((way) => !isTriggered(way))).toEqual([]);
    expect(Object.keys(nearMisses).length).toBeGreaterThanOrEqual(ways.length);
  });
});

test("a compaction whose audit waits for the next turn is judged then, though findings were asked for meanwhile", () => {
  const session = sketch({ history: chat(20) })
    .turn()
    .compact({ summary: "Nothing to report.", steps: { assemble: false } });
  const rulesIn = () => new Examiner(session.conversation).report({ pins: [] }).findings.map(({ rule }) => rule);
  expect(rulesIn()).toEqual([]);
  session.turn();
  expect(rulesIn()).toContain("hollow-summary");
});
