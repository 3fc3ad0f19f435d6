import { expect } from "vitest";
import { describeFindings } from "../../src/cli/findings.ts";
import { reportOn } from "../../src/lifecycle/analysis/examination.ts";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { causesIn } from "../../src/lifecycle/workflows/scan/causes.ts";
import { sample } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { words } from "../support/messages.ts";
import { inRollout, inSession, onGateway } from "../support/story-files.ts";
import { times } from "../support/story.ts";

test.for([
  ["incidents/hollow-summary.jsonl", "hollow-summary"],
  ["incidents/dead-session.jsonl", "dead-session"],
  ["incidents/reset-keeps-tail.jsonl", "history-after-reset"],
  ["incidents/images-survive.rollout.jsonl", "survives-compaction"],
  ["incidents/repeated-work.rollout.jsonl", "needed-again"],
  ["incidents/old-prompt-answered-again.rollout.jsonl", "needed-again"],
  ["incidents/silent-daily-reset/in-place.jsonl", "needed-again"],
  ["incidents/silent-daily-reset/agents/main/sessions/morning.jsonl", "needed-again"],
  ["incidents/idle-heartbeats.jsonl", "idle-spend"],
  ["incidents/same-call-forever.jsonl", "no-progress"],
  ["incidents/fallback-to-smaller-window.jsonl", "outage"],
  ["incidents/prompt-stored-on-every-retry.jsonl", "duplicated-history"],
  ["incidents/healthy.jsonl"],
  ["pi-session-v1.jsonl"],
  ["openclaw-session-v4.jsonl"],
  ["codex-rollout-shapes.jsonl"],
])("the sample %s has its own fault, if any, and no other", async ([name, ...faults], { home, skip }) => {
  const { report } = await inspect(sample(name) ?? skip("The public samples are not at hand"), {}, { home });
  expect(report.findings.map(({ rule }) => rule)).toEqual(faults);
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

test("findings of one severity come the dearest first, and a folder has one line for each cause", () => {
  const prices = {
    providers: { p: { models: [{ id: "m1", cost: { input: 2, output: 0, cacheRead: 0, cacheWrite: 0 } }] } },
  };
  const usage = [15_000] as [number];
  const loop = { say: "Go", usage, work: times(21, () => ({ run: "ls", gives: "a" })) };
  const beats = times(50, () => ({ say: "[OpenClaw heartbeat poll]", usage }));
  const findings = findingsIn(onGateway({ gateway: { prices } }).session(loop, beats));
  expect(findings).toMatchObject([
    {
      rule: "idle-spend",
      cost: { dollars: expect.closeTo(1.5), turns: 50 },
      fix: expect.stringContaining("heartbeat.isolatedSession to true"),
    },
    { rule: "no-progress", cost: { dollars: expect.closeTo(0.6), turns: 1 } },
  ]);
  const sessions = ["a", "b"].map((session) => ({ path: "store", session, findings })) as any;
  expect(causesIn(sessions)).toMatchObject([
    { rule: "idle-spend", sessions: 2, cost: { dollars: expect.closeTo(3) } },
    { rule: "no-progress", sessions: 2 },
  ]);
});

test("heavy-overhead names the large parts, the tools that are never called and the file that is cut short", () => {
  const promptReport = (): any => [
    { kind: "tool", name: "browser", chars: 40_000 },
    { kind: "tool", name: "exec", chars: 400 },
    { kind: "skill", name: "weather", chars: 2000 },
    { kind: "file", name: "MEMORY.md", chars: 80_000, cutFrom: 130_000 },
  ];
  const talk = times(6, (n) => ({
    say: "Go",
    usage: [31_000 + 20 * n] as [number],
    work: [{ run: `ls ${n}`, gives: "a" }],
  }));
  expect(findingsIn(onGateway({ promptReport }).session(talk))).toMatchObject([
    {
      evidence: [
        "File MEMORY.md: 20,000 tokens a request, for 240,000 tokens",
        "Skill weather: 500 tokens a request, for 6,000 tokens",
        "1 tool never called, such as browser: 10,000 tokens a request, for 120,000 tokens",
        "MEMORY.md is cut short: the model gets 80,000 of its 130,000 characters",
      ],
      fix: expect.stringMatching(/^Shorten MEMORY.md.*tools\.deny.*agents\.defaults\.skills/),
    },
  ]);
});
