import { join } from "node:path";
import { describe, expect } from "vitest";
import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { contextMap } from "../../src/lifecycle/analysis/views/map/context-map.ts";
import { readWhole } from "../../src/lifecycle/app/commands/read-whole.ts";
import { ribbonsOf, stacksOf } from "../../src/renderer/map/geometry.ts";
import { within, zoomed } from "../../src/renderer/map/range.ts";
import { startGateway, summarizer } from "../support/gateway.ts";
import { test } from "../support/home.ts";
import { sketch } from "../support/sketch.ts";
import { inPair, inRollout, inSession } from "../support/story-files.ts";
import { times } from "../support/story.ts";

const talk = ({ bands }) => bands.filter(({ source }) => !["runtime", "addition"].includes(source));
const told = (column) => talk(column).map(({ source, preview }) => `${source}: ${preview}`);
const exchange = (turn: number) => ({ say: `Question ${turn}`, reply: `Answer ${turn}.` });

/** What becomes of each message of the last turn but one. */
function fatesIn({ columns }) {
  const frame = { start: 0, end: columns.length, width: 1000, height: 100, ceiling: 1000 };
  const stacks = stacksOf(
    columns.map((column) => ({ ...column, bands: talk(column) })),
    frame,
  ).slice(-2);
  return ribbonsOf(stacks).map(({ fate, from }) => `${from.band.preview} ${fate}`);
}

const MAIN = "agent:main:main";
const watchedMap = (home: string) =>
  readWhole(home, {}, { home: join(home, "ours") }, ({ source }) => contextMap(conversationOf(source), {}));

describe("the context map", () => {
  test("of a watched session shows nothing as lost where the requests cease to be captured", async ({ home }) => {
    using gateway = startGateway(home, summarizer());
    await gateway.turn(MAIN, "One", { thread: 1, traced: true });
    await gateway.turn(MAIN, "Two", { thread: 1 });
    const map = await watchedMap(home);
    expect([map.columns.map(({ evidence }) => evidence), fatesIn(map)]).toEqual([["captured", "thread"], []]);
  });

  test("of a watched session shows an engine's compaction, which leaves the transcript whole", async ({ home }) => {
    using gateway = startGateway(home, summarizer());
    await gateway.turn(MAIN, "One");
    await gateway.compact(MAIN);
    await gateway.turn(MAIN, "Two");
    const map = await watchedMap(home);
    expect(told(map.columns[1])[0]).toBe("engine-summary: The user began with: One");
    expect(fatesIn(map)).toContain("One folds");
  });

  test("shows a message enter, stay and fold into a summary", () => {
    const map = sketch()
      .turns(2)
      .compact({ summary: "One was asked." })
      .turn()
      .query("contextMap", { traced: "Answer 2" });
    expect(told(map.columns[1])).toEqual([
      "assembly: Question 1",
      "assembly: Answer 1.",
      "prompt: Question 2",
      "prompt: Answer 2.",
    ]);
    expect(fatesIn(map)).toEqual(["Question 1 folds", "Answer 1. folds", "Question 2 stays", "Answer 2. stays"]);
    expect(map.columns.map(({ bands }) => bands.filter(({ traced }) => traced).length)).toEqual([0, 1, 1]);
    expect(map.marks.map(({ kind, after }) => `${kind} ${after}`)).toEqual(["engine 2", "codex 2", "thread 2"]);
  });

  test("shows a message vanish from a window, but not while Codex's thread still sends it", () => {
    const assemble = (messages) => messages.slice(-2);
    const fates = (projection) => fatesIn(sketch({ assemble, setup: { projection } }).turns(3).query("contextMap", {}));
    expect(fates("structured")).toEqual([
      "Question 1 vanishes",
      "Answer 1. vanishes",
      "Question 2 stays",
      "Answer 2. stays",
    ]);
    expect(fates("per-turn").filter((fate) => !fate.endsWith("stays"))).toEqual([]);
  });

  test("does not show as lost what may be in an encrypted summary", () => {
    const sealed = (type: string) => ({ type, summary: [], encrypted_content: `sealed ${type}` });
    const withItem = (type: string) => (body) => ({ ...body, input: body.input.toSpliced(-1, 0, sealed(type)) });
    const recorded = sketch({ assemble: () => [] })
      .turn(undefined, { request: withItem("reasoning") })
      .turn(undefined, { request: withItem("compaction") });
    for (const viewed of [recorded, inRollout(exchange(1), { summary: null }, exchange(2))])
      expect(fatesIn(viewed.query("contextMap", { traced: "Answer 1" }))).toContain("Answer 1. folds");
  });

  test("has each band lead to its own row", () => {
    const compacting = { ...exchange(3), work: [{ run: "ls", gives: "a.txt" }, { summary: "So far." }] };
    for (const viewed of [
      sketch().turns(2),
      inSession(times(2, exchange)),
      inRollout(times(2, exchange), compacting),
    ]) {
      const bands = talk(viewed.query("contextMap", {}).columns.at(-1));
      expect(bands.length).toBeGreaterThan(3);
      for (const { place, preview } of bands) {
        const { list, id, index } = place.row;
        const [{ index: row }] = viewed.query("rows", { list, id, around: index, limit: 1 }).rows;
        expect(viewed.query("row", { list, id, index: row }).text).toContain(preview);
      }
    }
  });

  test("leaves out what Codex compacted away during a turn, also where the transcript still has it", () => {
    const story = [
      exchange(1),
      { ...exchange(2), work: [{ run: "ls", gives: "a.txt" }, { summary: "So far." }], usage: [5] as [number] },
    ];
    expect(told(inRollout(story).query("contextMap", {}).columns[1])).toEqual([
      "thread: Question 1",
      "thread: Question 2",
      "native-summary: So far.",
      "prompt: Answer 2.",
    ]);
    const paired = inPair(times(2, exchange), story).query("contextMap", {});
    expect(told(paired.columns[1])).toEqual(told(inRollout(story).query("contextMap", {}).columns[1]));
  });

  test("stays small for a long file, loses no token, and draws both sides of a compaction", () => {
    const file = inSession(times(301, exchange), { summary: "So far.", keeps: 2 }, times(700, exchange));
    const { columns, stride } = file.query("contextMap", {});
    expect([stride, columns.length]).toEqual([16, 66]);
    expect(columns.map(({ turn }) => turn)).toEqual(expect.arrayContaining([1, 301, 302, 1001]));
    expect(Math.max(...columns.map(({ bands }) => bands.length))).toBeLessThan(30);

    const totals = ({ bands }) =>
      ["tokens", "count"].map((field) => bands.reduce((total, band) => total + band[field], 0));
    const close = file.query("contextMap", { from: 1000 });
    expect(totals(close.columns.at(-1))).toEqual(totals(columns.at(-1)));
    expect(totals(columns.at(-1))[1]).toBe(1 + 2 + 1400);
    expect(fatesIn(close).filter((fate) => !fate.endsWith("stays"))).toEqual([]);
  });

  test("zooms about a point, and never past the ends or below three turns", () => {
    expect(zoomed({ start: 0, end: 100 }, 2, 20)).toEqual({ start: 10, end: 60 });
    expect(within(100, { start: 90, end: 120 })).toEqual({ start: 70, end: 100 });
    expect(within(100, { start: 50, end: 51 })).toEqual({ start: 49, end: 52 });
    expect(within(100, { start: -5, end: 120 })).toBeUndefined();
  });
});

test("a turn without a request says why it is blank, and is not called unsent when a crash may have lost its steps", () => {
  const sketched = sketch()
    .turn()
    .turn(undefined, { ends: "unsent" })
    .turn(undefined, { request: () => undefined })
    .turn(undefined, { ends: "unsent", steps: { turn: { output: undefined, error: "Turnscope stopped" } } });
  expect(sketched.query("contextMap", {}).columns.map(({ blank }) => blank)).toEqual([
    undefined,
    "not sent",
    "not captured",
    "not captured",
  ]);
});

describe("the overview", () => {
  const page = { offset: 0, limit: 6 };

  test("names the turns that failed, which break no rule", () => {
    const sketched = sketch().turn().turn(undefined, { ends: "failed" }).turn();
    expect(sketched.query("overview", page).failed).toMatchObject({ count: 1, turn: 2 });
    expect(sketch().turn().query("overview", page).failed).toBeUndefined();
  });

  test("says what became of each pin, and does not call lost what may be in an encrypted summary", () => {
    const fates = (summary: string | null) => {
      const file = inRollout(times(2, exchange), { summary }, exchange(3));
      const [{ spanId }] = file.query("overview", page).compactions[0].audits;
      const pins = ["Question 1", "Answer 1", "Answer 2", "never said"];
      return file.query("compactionEffect", { spanId, pins }).pins.map(({ fate }) => fate);
    };
    expect(fates("Answer 2 was given.")).toEqual(["kept", "lost", "summary"]);
    expect(fates(null)).toEqual(["kept", "unknown", "unknown"]);
  });
});

describe("a file's lists and search", () => {
  test("find a row by its label", () => {
    const file = inSession(times(2, exchange), { summary: "So far.", keeps: 2 });
    const [{ spanId: id }] = file.query("compactions")[0].audits;
    const found = (filter: string) =>
      file.query("rows", { list: "audit", id, filter, limit: 9 }).rows.map(({ preview }) => preview);
    expect([found("dropped"), found("summary")]).toEqual([["Question 1", "Answer 1."], ["So far."]]);
  });

  test.for([
    ["café", "cafe\u0301"],
    ["cafe\u0301", "café"],
    ["ＯＰＳ－７", "OPS-7"],
  ])("find %s written as %s", ([text, written]) => {
    expect(inSession({ say: `At ${written}.` }).query("search", { text, limit: 9 })).toHaveLength(1);
  });
});
