import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { halfPairsIn } from "../../src/lifecycle/analysis/context/tool-pairs.ts";
import { RULE_IDS } from "../../src/lifecycle/analysis/rules/index.ts";
import { ROOT } from "../support/folders.ts";
import { trials } from "../support/trials.ts";
import { ASSEMBLY } from "./rules/assembly.ts";
import { CALLS } from "./rules/calls.ts";
import { COMPACTION } from "./rules/compaction.ts";
import { OPENCLAW } from "./rules/openclaw.ts";
import { PROJECTION } from "./rules/projection.ts";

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

test("half pairs are found alike, whether or not the other calls are answered at once", () => {
  const id = fc.constantFrom("a", "b");
  const call = (...calls) => ({ role: "assistant", calls });
  const result = (answers) => ({ role: "toolResult", answers });
  const piece = fc.oneof(
    { weight: 4, arbitrary: id.map((each) => [call(each), result(each)]) },
    fc.constant([{ role: "user" }]),
    fc.array(id, { maxLength: 2 }).map((ids) => [call(...ids)]),
    id.map((each) => [result(each)]),
  );
  const property = fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
    const outlines: any[] = pieces.flat();
    expect(halfPairsIn([...outlines, result("orphan")]).slice(0, -1)).toEqual(halfPairsIn(outlines));
  });
  fc.assert(property, { seed: 20_261_225, numRuns: 300 });
});

test("the manual has a row for every rule, and for no other", () => {
  const manual = readFileSync(join(ROOT, "docs", "findings.md"), "utf8");
  const rows = [...manual.matchAll(/^\| `([a-z-]+)` +\| (?:error|warning)/gm)].map(([, id]) => id);
  expect(rows).toEqual([...RULE_IDS]);
});
