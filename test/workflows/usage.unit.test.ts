import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, vi } from "vitest";
import { sectionsOf } from "../../src/lifecycle/analysis/requests/sections.ts";
import { sum } from "../../src/lifecycle/support/basics.ts";
import { barsOf } from "../../src/lifecycle/workflows/usage/bars.ts";
import { billFor, configWith, onModel, paid, PRICES, spent } from "../support/bills.ts";
import { at, event, jsonl, openStore, rollout, said, session, task, user } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { named, put, rolloutName, uuid } from "../support/state-folder.ts";

const inState = (home: string, name: string, content) => put(join(home, "state"), name, content);
function write(home: string, id: string, entries: object[], { header = {}, agent = "main", suffix = "" } = {}) {
  inState(home, "openclaw.json", configWith());
  const [first, ...rest] = named(id, session(entries));
  return inState(home, `agents/${agent}/sessions/${id}.jsonl${suffix}`, [{ ...first, ...header }, ...rest]);
}
const on = (timestamp: string, ...entries: object[]) => entries.map((entry) => ({ ...entry, timestamp }));
const codexTurn = (id: string, tokens: number) => [
  event("task_started", { turn_id: id }),
  onModel(),
  said("user", "Go on."),
  said("assistant", "Done."),
  spent(tokens),
  event("task_complete"),
];

describe("each call counts once", () => {
  test("across a fork and an archive, but not across sessions that only look alike", async ({ home }) => {
    const start = [user("A"), paid(100)];
    write(home, "parent", start);
    write(home, "parent", start, { suffix: ".reset.2026-03-01T10-00-00.000Z" });
    write(home, "fork", [...start, user("B"), paid(200)], { header: { parentSession: "parent" } });
    write(home, "twin", start);
    expect((await billFor(home)).by("session")).toMatchObject({
      parent: { inputTokens: 100 },
      fork: { inputTokens: 200 },
      twin: { inputTokens: 100 },
    });
  });

  test("across a thread's forks of either kind, and a transcript with its rollout", async ({ home }) => {
    const parent = rollout(codexTurn("t1", 100), { id: uuid(1) });
    const base = { thread_id: uuid(1), end_byte_offset: jsonl(parent).length };
    inState(home, rolloutName(1), parent);
    inState(
      home,
      rolloutName(2),
      rollout(codexTurn("t2", 20), { id: uuid(2), forked_from_id: uuid(1), history_base: base }),
    );
    inState(
      home,
      rolloutName(3),
      rollout([...codexTurn("t1", 100), ...codexTurn("t3", 3)], { id: uuid(3), forked_from_id: uuid(1) }),
    );
    inState(home, rolloutName(4), rollout(codexTurn("t1", 4000), { id: uuid(4), parent_thread_id: uuid(1) }));
    write(home, "s", [user("Go on."), paid(100, {}, { idempotencyKey: `codex-app-server:${uuid(1)}:t1:assistant` })]);
    const bill = await billFor(home);
    expect(bill.by("kind")).toMatchObject({ chat: { inputTokens: 123, requests: 3 }, subagent: { inputTokens: 4000 } });
    expect(bill.totals.cost).toBeCloseTo(4.123 + 0.4);
  });
});

test("days are local, and a period cuts through a session", async ({ home }) => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  write(home, "s", [
    ...on("2026-03-01T14:59:00Z", user("A"), paid(100)),
    ...on("2026-03-01T15:01:00Z", user("[cron:1 nightly] B"), paid(200)),
  ]);
  write(home, "t", on("2026-03-09T00:00:00Z", user("C"), paid(400)), { agent: "ops" });
  const { by, usage } = await billFor(home);
  expect(Object.values(by("day")).map(({ key, inputTokens }) => [key, inputTokens])).toEqual([
    ["2026-03-01", 100],
    ["2026-03-02", 200],
    ["2026-03-09", 400],
  ]);
  expect(by("agent", { since: Date.parse("2026-03-01T15:00:00Z") })).toMatchObject({
    main: { inputTokens: 200 },
    ops: { inputTokens: 400 },
  });
  const { unit, bars } = barsOf(usage.bill, {});
  expect([unit, bars.map(({ kinds }) => Object.keys(kinds).join())]).toEqual([
    "day",
    ["chat", "cron", "", "", "", "", "", "", "chat"],
  ]);
  vi.unstubAllEnvs();
});

test("only what has changed is read again, and a new price changes all", async ({ home }) => {
  const path = write(home, "s", [user("My key is sk-proj-0123456789abcdefghij"), paid(1000)]);
  write(home, "t", [user("B"), paid(2000)]);
  expect([(await billFor(home)).read, (await billFor(home)).read]).toEqual([2, 0]);
  expect(readFileSync(join(home, "own", "usage.cache"), "utf8")).toMatch(/My key is \[credential\]/);
  appendFileSync(path, jsonl([{ ...paid(500), id: "e3", parentId: "e2", timestamp: at(9) }]));
  expect(await billFor(home)).toMatchObject({ read: 1, totals: { cost: expect.closeTo(3.8) } });
  inState(home, "openclaw.json", configWith({ ...PRICES, output: 0 }));
  expect(await billFor(home)).toMatchObject({ read: 2, totals: { cost: expect.closeTo(3.5) } });
});

test("it says what the files cannot show", async ({ home }) => {
  inState(home, rolloutName(1), rollout(codexTurn("t", 100)));
  inState(home, "openclaw.json", configWith());
  expect((await billFor(home)).unseen).toEqual([]);
  write(home, "s", [user("A"), paid(100)]);
  inState(home, `agents/main/sessions/${uuid(9)}.jsonl`, "not a session");
  expect((await billFor(home)).unseen).toEqual([
    expect.stringMatching(/^Memory flushes, utility calls/),
    expect.stringMatching(/^1 file could not be read/),
  ]);
});

test("a change of config or of model has the cost of a turn before it and after", async ({ home }) => {
  const turn = (time: string, input: number, model = "m") =>
    on(`2026-03-01T${time}:00Z`, user("Go"), paid(input, { cost: { total: input / 1000 } }, { model }));
  write(home, "s", [
    ...turn("09:00", 4000),
    ...turn("09:10", 2000),
    ...turn("11:00", 1000),
    ...turn("12:00", 500, "small"),
  ]);
  const note = (time: string, more: object) => ({ ts: `2026-03-01T${time}:00Z`, event: "config.write", ...more });
  inState(home, "logs/config-audit.jsonl", [
    note("08:00", {}),
    note("09:05", { result: "failed" }),
    note("10:00", { changedPaths: ["meta.lastTouchedAt", "plugins.slots.contextEngine"] }),
  ]);
  expect((await billFor(home)).changes).toMatchObject([
    {
      of: "engine",
      before: { turns: 2, costPerTurn: expect.closeTo(3) },
      after: { turns: 2, costPerTurn: expect.closeTo(0.75) },
    },
    {
      of: "model",
      description: "s went from the model m to small",
      before: { turns: 3 },
      after: { costPerTurn: expect.closeTo(0.5) },
    },
  ]);
});

describe("by part", () => {
  const reads = (id: string, input: number, usage = {}) =>
    paid(input, usage, {
      content: [{ type: "toolCall", id, name: "read", arguments: { path: `${id}.log` } }],
      stopReason: "toolUse",
    });
  const result = (id: string, chars: number) => ({
    type: "message",
    message: { role: "toolResult", toolCallId: id, toolName: "read", content: "x".repeat(chars) },
  });

  test("a result is paid for once in full, and then from the cache", async ({ home }) => {
    const later = [user("Go"), paid(20, { cacheRead: 3010 }), user("Go"), paid(20, { cacheRead: 3030 })];
    write(home, "s", [
      user("Read it"),
      reads("tuesday", 1000),
      result("tuesday", 6000),
      paid(2010, { cacheRead: 1000 }),
      ...later,
    ]);
    const { part, results } = await (await billFor(home)).parts();
    expect(part["Results of read"]).toMatchObject({
      requests: 3,
      inputTokens: 6000,
      cachedTokens: 4000,
      cost: expect.closeTo(2 + 0.4),
    });
    expect(results).toMatchObject([
      { tool: "read", text: '{"path":"tuesday.log"}', tokens: 2000, turn: 1, session: "s" },
    ]);
  });

  test("a thread's instructions are split by their headings, without the tools that were deferred", async ({
    home,
  }) => {
    const tool = (name: string, more = {}) => ({ name, description: "Does it. ".repeat(50), ...more });
    const header = {
      base_instructions: { text: "You are Codex." },
      dynamic_tools: [tool("shown"), { name: "more", tools: [tool("hidden", { deferLoading: true })] }],
    };
    const instructions =
      "You run inside OpenClaw.\n### /ws/SOUL.md\nBe kind.\n</AGENT_SOUL>\n<available_skills>\n  <skill>\n    <name>deploy</name>\n  </skill>\n</available_skills>";
    inState(
      home,
      rolloutName(1),
      rollout(
        task(onModel(), said("developer", instructions), said("user", "Hi"), said("assistant", "Done."), spent(900)),
        header,
      ),
    );
    inState(home, "openclaw.json", configWith());
    const { part } = await (await billFor(home)).parts();
    expect(Object.keys(part).toSorted()).toEqual([
      "Codex's instructions",
      "Conversation",
      "File SOUL.md",
      "OpenClaw's instructions",
      "Output",
      "Skill deploy",
      "Tool shown",
      "Unexplained",
    ]);
    expect(part["Tool shown"].isUnused).toBe(true);
  });

  test("OpenClaw's report stands in for instructions that no file has", async ({ home }) => {
    inState(home, "agents/main/agent/.keep", "");
    using store = openStore(join(home, "state/agents/main/agent/openclaw-agent.sqlite"));
    store.append("s", named("s", session([user("Hi"), paid(2000)])));
    const systemPromptReport = {
      systemPrompt: { chars: 4000 },
      injectedWorkspaceFiles: [
        { name: "MEMORY.md", injectedChars: 1200 },
        { name: "SOUL.md", injectedChars: null },
      ],
      skills: { entries: [{ name: "deploy", blockChars: 400 }] },
      tools: { entries: [{ name: "exec", summaryChars: 100, schemaChars: 700 }] },
    };
    store.db.exec("ALTER TABLE session_nodes ADD entry_json");
    store.db.prepare("UPDATE session_nodes SET entry_json = ?").run(JSON.stringify({ systemPromptReport }));
    const { rows } = await (await billFor(home)).parts();
    expect(Object.fromEntries(rows.map(({ key, inputTokens }) => [key, inputTokens]))).toEqual({
      "OpenClaw's instructions": 600,
      "File MEMORY.md": 300,
      "Tool exec": 200,
      "Skill deploy": 100,
      Conversation: 1,
      Unexplained: 799,
      Output: 0,
    });
  });

  test("the rows add up to the total, whatever the counts", async ({ home }) => {
    const count = fc.nat(9000);
    const step = fc.oneof(
      fc
        .tuple(count, count, count)
        .map(([input, cacheRead, chars]) => [reads("c", input + 1, { cacheRead }), result("c", chars)]),
      fc
        .tuple(count, count, fc.nat(1))
        .map(([input, cacheWrite, output]) => [user("Go on"), paid(input + 1, { cacheWrite, output })]),
      fc.constant([{ type: "compaction", summary: "So far." }]),
    );
    const addsUp = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
      write(home, "s", [user("Hi"), paid(500), ...steps.flat()]);
      const bill = await billFor(home);
      const { rows } = await bill.parts();
      for (const field of ["inputTokens", "cachedTokens", "outputTokens", "cost"] as const) {
        expect(sum(rows, (row) => row[field]!)).toBeCloseTo(bill.totals[field]!, 6);
        expect(rows.filter((row) => row[field]! < 0 || row.requests > bill.totals.requests)).toEqual([]);
      }
    });
    await fc.assert(addsUp, { seed: 27, numRuns: 40 });
  });
});

test("instructions are cut without losing a character, and a file's own headings are its own", () => {
  const text = [
    "---\n\nOpenClaw plugin-injected system context.\n## /x/NOTES.md\nRecall first.\n---",
    "## Tooling\n## /ws/AGENTS.md\n# Rules\n## OpenClaw tips\n---\n## see other.md",
    "<!-- /openclaw:attempt:STABLE -->\n## Runtime",
  ].join("\n");
  const sections = sectionsOf(text, "openclaw");
  expect(sections.map(({ kind, name = "" }) => kind + name)).toEqual([
    "plugin",
    "openclaw",
    "fileAGENTS.md",
    "openclaw",
  ]);
  expect(sections.map((each) => each.text).join("")).toBe(text);
});
