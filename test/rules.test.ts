import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { RULE_IDS } from "../src/lifecycle/analysis/findings/rule-ids.ts";
import { ASSEMBLY } from "./rules/assembly.ts";
import { CALLS } from "./rules/calls.ts";
import { COMPACTION } from "./rules/compaction.ts";
import { OPENCLAW } from "./rules/openclaw.ts";
import { PROJECTION } from "./rules/projection.ts";
import { ROOT } from "./support/folders.ts";
import { trials } from "./support/trials.ts";

const RULES = { ...CALLS, ...ASSEMBLY, ...PROJECTION, ...COMPACTION, ...OPENCLAW };
const play = trials();

async function targetOf(session, { rootId, spanId = rootId, row }) {
  return row ? (await session.query("row", row)).text : (await session.query("span", { spanId })).kind;
}

describe.each(RULE_IDS)("%s", (rule) => {
  const { triggers, nearMiss } = RULES[rule];

  test.for(triggers)("says $says", async ({ is, says, at = "", ...trial }, context) => {
    const { session, findings } = await play(trial, context);
    const ofRule = findings.filter((finding) => finding.rule === rule);
    expect(ofRule.map(({ severity, blame, message }) => [`${severity} ${blame}`, message])).toEqual([
      [is, expect.stringMatching(says)],
    ]);
    expect(await targetOf(session, ofRule[0].place as any)).toContain(at);
  });

  test("lets a near miss pass", async (context) => {
    const { findings } = await play(nearMiss, context);
    expect(findings.filter((finding) => finding.rule === rule && finding.blame !== "input")).toEqual([]);
  });
});

test("the manual has a row for every rule, and for no other", () => {
  const manual = readFileSync(join(ROOT, "docs", "findings.md"), "utf8");
  const rows = [...manual.matchAll(/^\| `([a-z-]+)` +\| (?:error|warning)/gm)].map(([, id]) => id);
  expect(rows).toEqual([...RULE_IDS]);
});
