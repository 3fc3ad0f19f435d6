import { describe, expect, test } from "vitest";
import { chat } from "../../src/lifecycle/workflows/check/histories.ts";
import { assistant, summary, user, words } from "../support/messages.ts";
import { sketch, type Sketch } from "../support/sketch.ts";

const newestTurn = ({ conversation }: Sketch) => conversation.turns.at(-1)!.id;
const rowsOf = (sketched: Sketch, list: string, id = newestTurn(sketched), query = {}) =>
  sketched.query("rows", { list, id, limit: 100, ...query }).rows;
const marked = (rows) => rows.map(({ mark, preview }) => `${mark}: ${preview}`);

describe("the timeline", () => {
  test("has each thing that the user did, with its outcome", () => {
    const sketched = sketch({ history: chat(2) })
      .turn()
      .turn("Again", { ends: "failed" })
      .compact()
      .startOver();
    expect(sketched.query("timeline", { limit: 10 }).entries).toMatchObject([
      { kind: "load-plugin", text: "Load the plugin fixture", status: "completed" },
      { kind: "import", reply: "Imported 4 messages." },
      { turn: 1, text: "Question 1", reply: "Answer 1.", status: "completed", newThread: "the first turn" },
      { turn: 2, status: "failed", error: "The model is down", threadId: "thread-1", newThread: undefined },
      {
        text: "/compact",
        reply: expect.stringMatching(/^The engine compacted: .* Codex compacted: /),
        compactedBy: ["engine", "codex-app-server"],
      },
      { kind: "command", text: "/new" },
    ]);
  });

  test("counts a request by source, beside the provider's figures", () => {
    const history = [user(words(100)), assistant(words(200))];
    const sketched = sketch({ history, usage: { input: 400, cached: 250 } }).turn(words(7));
    const [{ tokens, reported }] = sketched.query("timeline", { limit: 1 }).entries;
    expect([tokens.assembly, tokens.prompt, reported]).toEqual([300, 7, { input: 400, cached: 250 }]);
  });

  test("shows the newest entries, and an older one that is linked to among its neighbours", () => {
    const sketched = sketch().turns(15);
    const turnsIn = (query) => sketched.query("timeline", query).entries.map(({ turn }) => turn);
    expect(turnsIn({ limit: 2 })).toEqual([14, 15]);
    expect(turnsIn({ limit: 2, including: 1 })).toEqual([null, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 14, 15]);
  });
});

describe("the context", () => {
  const contextOf = (sketched: Sketch) => sketched.query("context", { rootId: newestTurn(sketched) });

  test("gives each message its fate", () => {
    const history = [user("Old"), assistant("Older"), user("New"), assistant(words(20))];
    const assemble = (messages) => [summary("Before"), messages[2], assistant(words(15))];
    const sketched = sketch({ history, assemble }).turn();
    expect(marked(rowsOf(sketched, "context"))).toEqual([
      "dropped: Old",
      "dropped: Older",
      "added: Before",
      "kept: New",
      `truncated: ${words(15)}`,
    ]);
    expect(contextOf(sketched)).toMatchObject({ mirrorMessages: 4, assembledMessages: 3, assembledTokens: 17 });
  });

  test("says what the engine dropped and Codex's thread still holds", () => {
    const sketched = sketch({ setup: { projection: "per-turn" }, assemble: (messages) => messages.slice(-2) }).turns(3);
    const held = rowsOf(sketched, "context").filter(({ note }) => note === "by Codex's thread");
    expect(marked(held)).toEqual(["still-sent: Question 1", "still-sent: Answer 1."]);
    expect(contextOf(sketched)).toMatchObject({ mode: "per-turn", droppedButInThread: 2 });
  });

  test("falls back to the transcript when assemble failed", () => {
    const sketched = sketch()
      .turn()
      .turn("Again", { steps: { assemble: { error: "no index" } } });
    expect(contextOf(sketched)).toMatchObject({ fallback: "no index", mode: "none", assembledMessages: 2 });
  });
});

describe("the rows", () => {
  test("are paged from the end, from an offset or around a row, and filtered", () => {
    const sketched = sketch().turns(5);
    const page = (query) => rowsOf(sketched, "transcript", undefined, { limit: 3, ...query }).map(({ index }) => index);
    expect(page({})).toEqual([7, 8, 9]);
    expect(page({ offset: 1 })).toEqual([1, 2, 3]);
    expect(page({ around: -5 })).toEqual([4, 5, 6]);
    expect(page({ filter: "answer", offset: 0 })).toEqual([1, 3, 5]);
    expect(page({ filter: ".*" })).toEqual([]);
  });

  test("of a request mark what is new since the turn before", () => {
    const sketched = sketch().turns(2);
    const rows = rowsOf(sketched, "request", sketched.conversation.turns[1].requests[0].id);
    expect(marked(rows.filter(({ note }) => note === "new"))).toEqual(["assembly: Answer 1.", "prompt: Question 2"]);
  });

  test("of the instructions tell the current addition from the one that it replaced", () => {
    const sketched = sketch({ assemble: (_messages, { turn }) => ({ systemPromptAddition: `Rule ${turn}` }) }).turns(2);
    expect(marked(rowsOf(sketched, "instructions", undefined, { filter: "Rule" }))).toEqual([
      "delivered: Rule 2",
      expect.stringMatching(/^replaced: .*Rule 1$/s),
    ]);
  });
});

describe("the compactions", () => {
  test("have an audit for each layer", () => {
    const sketched = sketch().turns(2).compact({ summary: "One was asked." });
    const [{ audits, ...compaction }] = sketched.query("compactions");
    expect(compaction).toMatchObject({ turn: 2, trigger: "manual", layers: [{ layer: "engine" }, { layer: "codex" }] });
    const [engine, codex] = audits.map(({ spanId }) => rowsOf(sketched, "audit", spanId));
    expect(marked(engine)).toEqual([
      "dropped: Question 1",
      "dropped: Answer 1.",
      "added: One was asked.",
      "kept: Question 2",
      "kept: Answer 2.",
    ]);
    expect(marked(codex.filter(({ mark }) => mark === "dropped"))).toEqual([
      "dropped: Answer 1.",
      "dropped: Answer 2.",
    ]);
  });

  test("show no layer for an engine that only delegated", () => {
    expect(sketch().turn().compact({ delegates: true }).query("compactions")).toMatchObject([
      { compacted: true, layers: [{ layer: "codex" }], audits: [{ backend: "codex-app-server" }] },
    ]);
  });

  test("include those that nobody asked for, and no window that only slides", () => {
    const sketched = sketch()
      .turns(3, { assemble: (messages) => messages.slice(-2) })
      .turn("Summarized", { assemble: () => [summary("By the engine")] })
      .turn("Too long", { autoCompact: "By Codex" });
    expect(sketched.query("compactions")).toMatchObject([
      { turn: 4, trigger: "auto", audits: [{ backend: "engine", summary: "By the engine" }] },
      { turn: 5, trigger: "auto", audits: [{ backend: "codex-app-server", summary: "By Codex" }] },
    ]);
  });
});

describe("a pin", () => {
  const trailOf = (sketched: Sketch) => sketched.query("pins", { pins: ["ops/42"] })[0].turns;
  const told = () => sketch().turn().turn("The key is in ops/42.").turn();

  test("is followed into a summary and out of it", () => {
    expect(trailOf(told().compact({ summary: "Key: ops/42" }).turn().compact().turn())).toMatchObject([
      { state: "not-yet-said" },
      { state: "present", keptBy: ["prompt"] },
      { state: "present", keptBy: ["assembly"] },
      { state: "summary", keptBy: ["engine-summary"] },
      { state: "gone", goneSince: "the engine's compaction after turn 4", lostBy: "engine" },
    ]);
  });

  test("is foreseen to be gone before the next request is sent", () => {
    expect(trailOf(told().compact()).at(-1)).toMatchObject({ state: "gone", upcoming: true, lostBy: "engine" });
    expect(trailOf(told().startOver()).at(-1)).toMatchObject({ state: "gone", goneSince: "/new after turn 3" });
  });

  test("is unknown where no request was captured", () => {
    expect(trailOf(told().turn("Unseen", { request: () => undefined })).at(-1)).toMatchObject({ state: "unknown" });
  });
});

test("the costs keep the conversation's requests apart from a compaction's", () => {
  const free = { ms: 0 };
  const steps = {
    bootstrap: free,
    maintain: free,
    assemble: free,
    compact: free,
    request: free,
    commitTurn: { ms: 10 },
  };
  const sketched = sketch({ steps })
    .turn("One", { usage: { input: 100 } })
    .turn("Two", { usage: { input: 200, cached: 90 } })
    .compact({ steps: { llm: { ms: 500 } } })
    .turn("Three", { usage: { input: 50 } });
  expect(sketched.query("costs")).toEqual({
    inputTokens: 350,
    cachedTokens: 90,
    promptCacheKeys: 2,
    compactionCalls: 2,
    compactionInputTokens: 140,
    engineCalls: 1,
    spent: { input: 400, cacheRead: 90, cacheWrite: 0, output: expect.any(Number) },
    engineMs: 530,
  });
});

test("a search finds a text once in each place where it was said, and links to it", () => {
  const sketched = sketch({ history: [user("The vault is new."), assistant("Yes.")] })
    .turn("Which VAULT?")
    .turn()
    .compact({ summary: "About a vault" });
  const matches = sketched.query("search", { text: "vault", limit: 10 });
  expect(matches).toMatchObject([
    { turn: undefined, role: "user", preview: "The vault is new.", place: { view: "transcript", row: { index: 0 } } },
    { turn: 1, role: "user", preview: "Which VAULT?", place: { view: "transcript", row: { index: -2 } } },
    { turn: 2, role: "summary", preview: "About a vault", place: { view: "compaction" } },
  ]);
  expect(sketched.query("search", { text: "vault", limit: 1 })).toEqual(matches.slice(0, 1));
  expect(sketched.query("search", { text: " ", limit: 10 })).toEqual([]);
});
