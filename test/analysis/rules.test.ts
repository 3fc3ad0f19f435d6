import { describe, expect, test } from "vitest";
import { chat, cjkChat } from "../../src/lifecycle/workflows/check/histories.ts";
import { matching, seen, type Expected } from "../support/rule-cases.ts";
import { sketch } from "../support/sketch.ts";
import { trials, type Trial } from "../support/trials.ts";

// One rule of each family on real Codex. Every rule's own cases are in ./rules, and start no process.

const play = trials();
const questions = (count: number) => Array.from({ length: count }, (_unused, index) => `Question ${index + 1}`);
const assembling = (messages: string, more = "{}") =>
  `assemble: async ({ messages }) => assembly(${messages}, ${more}),`;
const onPrompt = `api.on("before_prompt_build", () => ({}));`;

const RESTARTING = ["口座番号は1234です。", "Question 2", "/new", "Question 3"];

const FAMILIES: { rule: string; trigger: Trial; finding: Expected; nearMiss: Trial }[] = [
  {
    rule: "engine-error",
    trigger: { engine: `assemble() { throw new Error("no index"); },` },
    finding: { is: "error engine", says: /^assemble failed: no index \(.*index\.mjs:\d+\)\.$/, at: "step: assemble" },
    nearMiss: { engine: `async assemble({ messages }) { api.logger.error("no index"); return assembly(messages); },` },
  },
  {
    rule: "recent-turn-missing",
    trigger: { engine: assembling("messages.slice(0, 2)"), history: chat(2) },
    finding: {
      is: "error engine",
      says: /lacks the previous exchange, which began “Review 2/,
      at: /^context: Review 2/,
    },
    nearMiss: { engine: assembling("messages.slice(-2)"), history: chat(2) },
  },
  {
    rule: "estimate-drift",
    trigger: { engine: "", history: cjkChat(5) },
    finding: {
      is: "warning engine",
      says: /estimated \d+ tokens for messages that count \d+, and the runtime added [\d,]+ of its own/,
      at: "context: assemble",
    },
    nearMiss: { engine: "", history: chat(5) },
  },
  {
    rule: "accumulating-context",
    trigger: { engine: "", history: chat(2), steps: questions(3) },
    finding: {
      is: "info projection",
      says: /still holds 2 earlier projections, which add \d+ tokens/,
      at: /^request: OpenClaw assembled context/,
    },
    nearMiss: {
      engine: assembling("messages", `{ contextProjection: { mode: "thread_bootstrap", epoch: "1" } }`),
      history: chat(2),
      steps: questions(3),
    },
  },
  {
    rule: "compaction-loop",
    trigger: { setup: { codexConfig: { model_auto_compact_token_limit: 100 } }, steps: questions(4) },
    finding: {
      is: "warning codex",
      says: /^Codex compacted \d times in turns \d to 4/,
      at: "compaction: native-compaction",
    },
    nearMiss: { steps: questions(3).flatMap((text) => [text, "/compact"]) },
  },
  {
    rule: "history-after-reset",
    trigger: {
      engine: assembling("messages.length > 0 ? (state.kept = messages) : (state.kept ?? [])"),
      setup: { host: "spec" },
      steps: RESTARTING,
    },
    finding: {
      is: "error engine",
      says: /1 message from before the reset after turn 2/,
      at: "context: 口座番号は1234です。",
    },
    nearMiss: { engine: "", steps: [...RESTARTING, RESTARTING[0], "Question 4"] },
  },
  {
    rule: "input-mutated",
    trigger: {
      engine: assembling(`messages.map((each) => Object.assign(each.content[0], { seen: true }) && each)`),
      history: chat(2),
    },
    finding: {
      is: "warning engine",
      says: /^assemble changed 2 of the 4 messages .* first message 2/,
      at: "step: assemble",
    },
    nearMiss: { engine: assembling("messages.map((each) => ({ ...each, seen: true }))"), history: chat(2) },
  },
  {
    rule: "hooks-blocked",
    trigger: { register: onPrompt },
    finding: { is: "warning engine", says: /would not run fixture's before_prompt_build/, at: "step: load-plugin" },
    nearMiss: { register: onPrompt, setup: { plugins: { fixture: { hooks: { allowConversationAccess: true } } } } },
  },
];

const entriesOf = async (session) => (await session.query("timeline", { limit: 100 })).entries;
const reportOf = (session) => session.query("examination", { pins: [], from: 0, forMs: 60_000 });

describe.each(FAMILIES)("$rule", ({ rule, trigger, finding, nearMiss }) => {
  async function findingsIn(session) {
    const { findings, rules } = await reportOf(session);
    expect(new Set((await entriesOf(session)).map(({ status }) => status))).toEqual(new Set(["completed"]));
    expect(rules).toContainEqual({ id: rule, status: "ran" });
    return Promise.all(findings.filter((each) => each.rule === rule).map((each) => seen(each, session)));
  }

  test("finds its fault", async (context) => {
    expect(await findingsIn(await play(trigger, context))).toEqual([matching(finding)]);
  });

  test("passes a near miss", async (context) => {
    expect(await findingsIn(await play(nearMiss, context))).toEqual([]);
  });
});

test("a sketch has the steps of a real session, in their order and nesting", async (context) => {
  const engine = `info: { ...info, ownsCompaction: true },
    bootstrap: async () => ({ bootstrapped: true }),
    maintain: async () => ({ changed: false }),
    ${assembling(`state.summary ? [{ role: "compactionSummary", summary: state.summary }, ...messages.slice(2)] : messages`)}
    async compact({ runtimeContext: { llm } }) {
      state.summary = (await llm.complete({ messages: [{ role: "user", content: "Summarize" }] })).text;
      return { ok: true, compacted: true };
    },`;
  const steps = [...questions(2), "/compact", "Question 3", "/new", "Question 4"];
  const real = await play({ engine, setup: { host: "spec", projection: "structured" }, steps }, context);

  async function outlineOf(session) {
    const outlines = (await entriesOf(session)).map(async ({ id, kind, status, newThread }) => ({
      entry: `${kind} ${status}${newThread ? " on a new thread" : ""}`,
      steps: (await session.query("steps", { rootId: id })).steps.map((step) => "  ".repeat(step.depth) + step.kind),
    }));
    return Promise.all(outlines);
  }
  expect(await outlineOf(sketch().turns(2).compact().turn().startOver().turn())).toEqual(await outlineOf(real));
});
