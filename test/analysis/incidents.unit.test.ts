import { expect } from "vitest";
import { describeFindings } from "../../src/cli/findings.ts";
import { reportOn } from "../../src/lifecycle/analysis/examination.ts";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { sample } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { words } from "../support/messages.ts";
import { inRollout, inSession } from "../support/story-files.ts";
import { times } from "../support/story.ts";

test.for([
  ["incidents/hollow-summary.jsonl", "hollow-summary"],
  ["incidents/dead-session.jsonl", "dead-session"],
  ["incidents/reset-keeps-tail.jsonl", "history-after-reset"],
  ["incidents/images-survive.rollout.jsonl", "survives-compaction"],
  ["incidents/repeated-work.rollout.jsonl", "repeated-work"],
  ["incidents/healthy.jsonl"],
  ["pi-session-v1.jsonl"],
  ["openclaw-session-v4.jsonl"],
  ["codex-rollout-shapes.jsonl"],
])("the sample %s has its own fault, if any, and no other", async ([name, ...faults], { home, skip }) => {
  const { report } = await inspect(sample(name) ?? skip("The public samples are not at hand"), {}, { home });
  expect(report.findings.filter(({ severity }) => severity !== "info").map(({ rule }) => rule)).toEqual(faults);
  expect(report.rules.filter(({ status }) => status === "failed")).toEqual([]);
});

const findingsIn = ({ conversation }, muted: string[] = []) =>
  reportOn(conversation, { pins: [], muted }).findings.filter(({ severity }) => severity !== "info");
const outlineOf = (findings) => findings.map(({ rule, causedBy }) => [rule, causedBy]);

const flood = { say: "Read the log", work: [{ run: "cat log", gives: words(80_000) }] };
const failures = times(3, () => ({ say: "Hello?", fails: "too long" }));

test("a cause comes before its effect, although the effect is worse", () => {
  const findings = findingsIn(inSession(flood, failures));
  expect(outlineOf(findings)).toEqual([
    ["oversized-result", undefined],
    ["dead-session", "oversized-result"],
  ]);
  expect(describeFindings(findings)).toEqual([
    expect.stringMatching(/^warning oversized-result \(turn 1\): /),
    expect.stringMatching(/^ {2}error dead-session \(turn 2, because of oversized-result\): /),
  ]);
});

test("what happened long before, or is muted, explains nothing", () => {
  const between = times(3, () => ({ say: "Fine" }));
  expect(outlineOf(findingsIn(inSession(flood, between, failures)))).toEqual([
    ["dead-session", undefined],
    ["oversized-result", undefined],
  ]);
  expect(outlineOf(findingsIn(inSession(flood, failures), ["oversized-result"]))).toEqual([
    ["dead-session", undefined],
  ]);
});

test("images that survive explain a loop of compactions", () => {
  const looping = times(3, () => ({
    say: "Look",
    images: [9000],
    work: [{ summary: "Looked." }],
    usage: [190_000] as [number],
  }));
  expect(outlineOf(findingsIn(inRollout(looping)))).toEqual([
    ["survives-compaction", undefined],
    ["compaction-loop", "survives-compaction"],
  ]);
});
