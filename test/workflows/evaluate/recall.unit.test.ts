import { join } from "node:path";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { conversationOf } from "../../../src/lifecycle/analysis/conversation/conversation.ts";
import { StoredRecording } from "../../../src/lifecycle/recording/stored.ts";
import { writeInventedSession } from "../../../src/lifecycle/workflows/evaluate/invented-session.ts";
import { FactFinder, factsOfCall, indexOfName } from "../../../src/lifecycle/workflows/evaluate/measure/facts.ts";
import { recordMiss } from "../../../src/lifecycle/workflows/evaluate/miss-recording.ts";
import { evaluated, inThisThread } from "../../support/evaluations.ts";
import { write } from "../../support/histories.ts";
import { test } from "../../support/home.ts";
import { filler, turn, writeSession } from "../../support/played-sessions.ts";
import { sessionOf } from "../../support/story.ts";

const WINDOW = { engine: "sliding-window", projection: "structured", tokenBudget: 2000 };
const missesOf = ({ misses }) =>
  misses.map(({ fact, turn: at, said, lost }) => [fact, at, said.by, lost.step, lost.turn]);

/** A path from a tool and a ticket from the user, both needed after the window has moved on. */
const FORGETFUL = [
  turn("This is ticket SHOP-12.", ["ls src", "src/old.ts"]),
  turn("Go on.", ["make all", filler(1500)]),
  turn("And on.", ["ls lib", "lib/new.ts"]),
  turn("Finish.", ["cat src/old.ts lib/new.ts"], ["close SHOP-12"]),
];

describe("what a turn needs", () => {
  test("is the names in its calls, without numbers, keys or the working folder", () => {
    const call = {
      command: ["sh", "-c", "curl https://example.com/a -o out/b.txt"],
      max_lines: 400,
      cwd: "/home/me",
      note: "x\nfooBar 12345",
    };
    expect(Object.fromEntries(factsOfCall(call))).toEqual({
      "curl https://example.com/a -o out/b.txt": "command",
      "https://example.com/a": "url",
      "out/b.txt": "path",
      fooBar: "identifier",
    });
  });

  test("was said before the turn, and neither earlier in it nor before a reset", async ({ home }) => {
    const file = writeSession(home, [
      turn("Forget src/gone.ts."),
      [{ type: "reset", reason: "new" }],
      turn("Mind src/a.ts, src/b.ts, src/c.ts and longerName."),
      turn("Open src/b.ts.", ["head src/a.ts", "see src/c.ts"], ["wc src/a.ts src/b.ts src/c.ts src/d.ts src/gone.ts"]),
      turn("Search.", ["grep longerNam"]),
    ]);
    const [run] = (await evaluated(home, [file])).runs;
    expect(run.turns.map(({ needed, newThread }) => [needed, Boolean(newThread)])).toEqual([
      [0, true],
      [0, true],
      [2, false],
      [0, false],
    ]);
  });

  test("is not the shell that OpenClaw wraps round a command", () => {
    expect([...factsOfCall({ command: "/bin/bash -lc 'cat logs/a.log'" }).keys()]).toEqual([
      "cat logs/a.log",
      "logs/a.log",
    ]);
    expect([...factsOfCall({ command: ["/bin/bash", "-lc", "ls"] }).keys()]).toEqual([]);
  });

  test("in a chat is what the user asks for or names again, and what a reply takes up", async ({ home }) => {
    const said = [
      { say: "The door code is D-4471. The invoice is INV-703, in billing/3.csv." },
      { say: filler(1500) },
      { say: filler(1500) },
      { say: "What is the door code?" },
      { say: "Send INV-703 today.", reply: "I will attach billing/3.csv." },
    ];
    const file = write(home, "chat.jsonl", sessionOf(said));
    const { runs } = await evaluated(home, [file], { setup: WINDOW, engines: ["legacy", "sliding-window"] });
    expect(runs[1].misses.map(({ fact, kind }) => [fact, kind])).toEqual([
      ["D-4471", "question"],
      ["INV-703", "identifier"],
      ["billing/3.csv", "path"],
    ]);
    expect(runs[0].needed).toBe(3);
  });

  test("is found by the index exactly where a plain search finds it", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b", "_", "/", ".", " ", "é"), maxLength: 30 });
    const facts = fc.array(text.map((each) => each.slice(0, 4)).filter((each) => /\w/.test(each)));
    fc.assert(
      fc.property(facts, text, (all, within) => {
        expect(new FactFinder(all).in(within)).toEqual(new Set(all.filter((fact) => indexOfName(within, fact) >= 0)));
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe("a miss", () => {
  test("names the engine's step, and opens there", async ({ home }) => {
    const { id, runs } = await evaluated(home, [writeSession(home, FORGETFUL)], { setup: WINDOW });
    expect(missesOf(runs[0])).toEqual([
      ["src/old.ts", 4, "toolResult", "assemble", 3],
      ["SHOP-12", 4, "user", "assemble", 3],
    ]);
    expect(runs[0]).toMatchObject({
      recall: 1 / 3,
      windowRecall: 1 / 3,
      needed: 3,
      beyondTail: { needed: 2, held: 0 },
    });

    const { file, place } = (await recordMiss({ id, run: 0, miss: 0 }, { home, ...inThisThread }))!;
    const recording = new StoredRecording(file.path);
    const { entry, step } = conversationOf(recording).find(place.spanId!, "assemble")!;
    expect([
      entry.root.turn,
      JSON.stringify(step.input).includes("src/old.ts"),
      JSON.stringify(step.output).includes("src/old.ts"),
    ]).toEqual([3, true, false]);
    recording.close();
  });

  test("is none where the thread still holds what the engine dropped", async ({ home }) => {
    const { runs } = await evaluated(home, [writeSession(home, FORGETFUL)], {
      setup: { ...WINDOW, projection: "auto", codexConfig: { model_context_window: 100_000 } },
    });
    expect(runs[0]).toMatchObject({ recall: 1, projection: "per-turn", host: "openclaw", threads: 1 });
  });

  test("names Codex's compaction, which keeps the user's words and bills its summary", async ({ home }) => {
    const noise = Array.from({ length: 40 }, (_unused, at) => `You must always check rule ${at} before the next one.`);
    const file = writeSession(home, FORGETFUL.with(1, turn("Go on.", ["make all", noise.join("\n") + filler(1500)])));
    const [run] = (await evaluated(home, [file], { setup: { tokenBudget: 2000 } })).runs;
    expect(missesOf(run)).toEqual([["src/old.ts", 4, "toolResult", "native-compaction", 2]]);
    expect(run.summaries.calls).toBe(1);
    expect(run.summaries.inputTokens).toBeGreaterThan(7000);
    expect(run.cost).toBeCloseTo(run.uncachedTokens + (run.inputTokens - run.uncachedTokens) / 10 + run.outputTokens);
  });

  test("names the projection, which leaves out a call's arguments, and its session among several", async ({ home }) => {
    const turns = [FORGETFUL[1], turn("One.", ["touch src/arg.ts"]), turn("Two."), turn("Three.", ["rm src/arg.ts"])];
    const files = [writeSession(home, [turn("Hello.")], "other.jsonl"), writeSession(home, turns)];
    const setup = {
      ...WINDOW,
      engine: "summarizing",
      projection: "thread-bootstrap",
      codexConfig: { model_context_window: 100_000 },
    };
    const { runs, sessions } = await evaluated(home, [...files, ...files], { setup });
    expect(sessions.map(({ turns: count }) => count)).toEqual([1, 4]);
    expect(runs[0].misses).toMatchObject([{ session: 1, fact: "src/arg.ts", lost: { step: "project", turn: 3 } }]);
  });

  test("on the built-in runtime names its compaction", async ({ home }) => {
    const file = writeSession(home, FORGETFUL.with(0, turn("First.", ["ls src", `${filler(1500)} src/old.ts`])));
    const { runs } = await evaluated(home, [file], { setup: { runtime: "openclaw", tokenBudget: 3000 } });
    expect(missesOf(runs[0])).toEqual([["src/old.ts", 4, "toolResult", "native-compaction", 3]]);
  });
});

test("turns count the same however many names they need, and so does each pin and question", async ({ home }) => {
  const file = writeSession(home, [turn("合言葉は山川です。"), ...FORGETFUL, turn("Again.", ["wc lib/new.ts"])]);
  const questions = [
    { ask: "Which file is new?", expect: "lib/new.ts" },
    { ask: "Who?", expect: "Nobody" },
  ];
  const { runs, notes, ceiling } = await evaluated(home, [file], { setup: WINDOW, pins: ["山川"], questions });
  expect(runs[0].turns.slice(-3).map(({ held, needed }) => [held, needed])).toEqual([
    [1, 3],
    [1, 1],
    [1, 2],
  ]);
  expect(runs[0].recall).toBeCloseTo((1 / 3 + 1 + 0 + 1) / 4);
  expect(runs[0].misses.at(-1)).toMatchObject({ fact: "山川", kind: "pin", turn: 7, said: { turn: 1 } });
  expect(notes).toContain('"Nobody" was left out, since no session holds it.');
  const plain = await evaluated(home, [file], { setup: WINDOW });
  expect([runs[0].cost, ceiling.cost]).toEqual([plain.runs[0].cost, plain.ceiling.cost]);
});

test("in the invented session Codex loses only what tools said, and an engine what the user said too", async ({
  home,
}) => {
  const file = await writeInventedSession(join(home, "invented.jsonl"), { size: 8 });
  const request = { setup: { tokenBudget: 12_000, projection: "structured" }, engines: ["legacy", "summarizing"] };
  const { runs, pricing } = await evaluated(home, [file], request);
  const lostOf = ({ bySpeaker }) => ["user", "toolCall"].map((by) => bySpeaker[by].held < bySpeaker[by].needed);
  expect(runs.map(lostOf)).toEqual([
    [false, true],
    [true, true],
  ]);
  expect(pricing).toMatchObject({ unit: "usd", from: "usage", prices: { input: 2, cacheRead: 0.2, output: 10 } });

  const {
    runs: [roomy],
    ceiling,
  } = await evaluated(home, [file]);
  expect(roomy).toMatchObject({
    recall: 1,
    windowRecall: 1,
    inputTokens: ceiling.inputTokens,
    cost: expect.closeTo(ceiling.cost, 1),
  });
});
