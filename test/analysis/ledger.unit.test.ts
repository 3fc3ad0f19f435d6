import { join } from "node:path";
import { describe, expect } from "vitest";
import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { ledgerOf } from "../../src/lifecycle/analysis/ledger/ledger.ts";
import { billOf, goingRatesOf } from "../../src/lifecycle/analysis/ledger/session-bill.ts";
import { queries } from "../../src/lifecycle/analysis/queries.ts";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { readWhole } from "../../src/lifecycle/app/commands/read-whole.ts";
import { trace } from "../../src/lifecycle/app/commands/trace.ts";
import { toUsage } from "../../src/lifecycle/domain/requests/responses.ts";
import { configWith, onModel, paid, PRICES, spent } from "../support/bills.ts";
import { assistant, event, rollout, said, sample, session, task, user } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { sketch } from "../support/sketch.ts";
import { put, rolloutName, uuid } from "../support/state-folder.ts";

const SESSION = "agents/main/sessions/s1.jsonl";

/** Of a file in a state folder whose config has prices. */
function reading(home: string, name: string, lines: unknown[], config = configWith()) {
  put(home, "openclaw.json", config);
  const path = put(home, name, lines);
  return <T>(view: (conversation) => T) => readWhole(path, {}, { home }, ({ source }) => view(conversationOf(source)));
}
const ofSession = (home: string, entries: object[], config?: string) =>
  reading(home, SESSION, session(entries), config);
const costs = (conversation) =>
  ledgerOf(conversation).map(({ cost }) => cost && [Number(cost.dollars.toFixed(4)), cost.from]);
const kinds = (conversation) =>
  ledgerOf(conversation).map(({ kind, usage }: any) => `${kind} ${usage.input + usage.cacheRead}`);

describe("a call costs", () => {
  test("what it was billed, else the config's price, else the catalog's", async ({ home }) => {
    const sonnet = { provider: "anthropic", model: "claude-sonnet-4-5" };
    const read = ofSession(home, [
      user("Hi"),
      paid(1000, { cost: { total: 7 } }),
      paid(1000, { cost: { total: 0 } }),
      paid(1000, { cost: { total: 0, totalOrigin: "provider-billed" } }),
      paid(100_000, {}, sonnet),
      paid(300_000, {}, sonnet),
      paid(1000, {}, { provider: "ollama", model: "gpt-oss-20b" }),
    ]);
    expect(await read(costs)).toEqual([
      [7, "billed"],
      [1.1, "config"],
      [0, "billed"],
      [0.3001, "catalog"],
      [1.8002, "catalog"],
      undefined,
    ]);
    const { totals, unseen } = await read(billOf);
    expect(totals).toMatchObject({ requests: 6, unpriced: 1 });
    expect(unseen[0]).toMatch(/leaves out 1 request to gpt-oss-20b/);
  });

  test("the price in an agent's own models.json, or in a file that the config includes", async ({ home }) => {
    put(home, "prices.json5", `{ providers: { acme: { models: [{ id: "m", cost: { input: 2000, output: 0 } }] } } }`);
    const read = ofSession(home, [user("Hi"), paid(1000)], `{ models: { $include: "./prices.json5" } }`);
    expect(await read(costs)).toEqual([[2, "config"]]);
    put(
      home,
      "agents/main/agent/models.json",
      JSON.stringify({ providers: { acme: { models: [{ id: "m", cost: PRICES }] } } }),
    );
    expect(await read(costs)).toEqual([[1.1, "config"]]);
  });

  test("no dollars under a subscription, however that shows", async ({ home }) => {
    const signedIn = configWith(PRICES, { auth: { profiles: { a: { provider: "acme", mode: "oauth" } } } });
    const onPlan = task(
      onModel(),
      said("user", "Hi"),
      said("assistant", "Done."),
      spent(1000, 0, { rate_limits: { plan_type: "pro" } }),
    );
    const covered = { totals: { cost: null, listCost: expect.closeTo(1.1), inputTokens: 1000 } };
    expect(await ofSession(home, [user("Hi"), paid(1000)], signedIn)(billOf)).toMatchObject(covered);
    expect(
      await ofSession(home, [user("Hi"), paid(1000, {}, { api: "openai-chatgpt-responses" })])(billOf),
    ).toMatchObject(covered);
    expect(await reading(home, rolloutName(1), rollout(onPlan))(billOf)).toMatchObject(covered);
  });

  test("its own bill when the cache stops, and not that of the last turns", async ({ home }) => {
    const cached = paid(100, { cacheRead: 9900, cost: { input: 0.1, cacheRead: 0.99, output: 0.1, total: 1.19 } });
    const missed = paid(10_000, { cost: { input: 10, output: 0.1, total: 10.1 } });
    const read = ofSession(home, [
      ...Array.from({ length: 30 }, () => [user("Go"), cached]).flat(),
      user("Go"),
      missed,
    ]);
    expect((await read(billOf)).totals.cost).toBeCloseTo(30 * 1.19 + 10.1);
    expect(await read(goingRatesOf)).toMatchObject({
      from: "usage",
      prices: { input: 1000, cacheRead: 100, output: 10_000 },
    });
  });

  test("in our own session, the price of the model that an engine asked", () => {
    const prices = { providers: { p: { models: [{ id: "dear", cost: { ...PRICES, output: 0 } }] } } };
    const asked = {
      kind: "request",
      input: { purpose: "llm", model: "dear" },
      output: { usage: toUsage({ input: 70, output: 5 }) },
    };
    const compact = { kind: "compact", output: {}, children: [{ kind: "llm", output: {}, children: [asked] }] };
    const { conversation } = sketch()
      .turn()
      .add({ kind: "compaction", input: { prices }, output: {}, children: [compact] } as any);
    expect(billOf(conversation).kinds).toMatchObject([
      { key: "chat" },
      { key: "compaction", listCost: expect.closeTo(0.07), pricedBy: ["config"] },
    ]);
  });
});

describe("a transcript's counts", () => {
  test("have the cached tokens once, where the input includes them", async ({ home }) => {
    const read = ofSession(home, [
      user("Hi"),
      paid(1000, { cacheRead: 800, totalTokens: 1010 }),
      paid(1000, { cacheRead: 800, totalTokens: 1810 }),
    ]);
    expect(await read(kinds)).toEqual(["chat 1000", "chat 1800"]);
  });

  test("are incomplete for a reply that has text and no output", async ({ home }) => {
    const read = ofSession(home, [user("Hi"), paid(1000), user("More"), paid(90_000, { output: 0 })]);
    const { totals, unseen } = await read(billOf);
    expect(totals).toMatchObject({ requests: 2, inputTokens: 1000, uncounted: 1 });
    expect(unseen[0]).toMatch(/leave out 1 request whose counts/);
  });

  test("are a whole turn's on Codex, whose last request is smaller", async ({ home }) => {
    const summed = { cacheRead: 570_000, contextUsage: { promptTokens: 62_000 } };
    const read = ofSession(home, [
      user("Hi"),
      paid(30_000, summed, { idempotencyKey: "codex-app-server:th:tu:assistant" }),
    ]);
    expect(await read(billOf)).toMatchObject({
      totals: { inputTokens: 600_000 },
      unseen: [expect.stringMatching(/rollouts are missing for 1 turn/), expect.stringMatching(/flushes/)],
    });
    expect(await read((all) => queries.contextMap(all, {}).columns[0].reported)).toBe(62_000);
  });

  test("include a branch that was left, and a summary that says what it cost", async ({ home }) => {
    const summary = { type: "compaction", summary: "So far.", usage: { input: 300, output: 10 } };
    const read = ofSession(home, [user("A"), paid(100), { ...user("B"), parentId: null }, paid(200), summary]);
    expect((await read(kinds)).toSorted()).toEqual(["chat 100", "chat 200", "compaction 300"]);
    expect((await read(billOf)).totals.unpriced).toBe(0);
  });

  test("size a result and a compaction, where our estimate is far off", async ({ home }) => {
    const call = { content: [{ type: "toolCall", id: "c", name: "read", arguments: {} }], stopReason: "toolUse" };
    const result = {
      type: "message",
      message: { role: "toolResult", toolCallId: "c", toolName: "read", content: "7f ".repeat(66_000) },
    };
    const lines = session([
      user("A"),
      paid(5000, {}, call),
      result,
      paid(145_834),
      { type: "compaction", summary: "Read." },
      user("B"),
      paid(5100),
    ]);
    const { report } = await inspect(put(home, "s.jsonl", lines), {}, { home });
    expect(report.findings).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining("about 140,824 tokens") }),
    );
    expect(report.compactions[0].audits).toMatchObject([{ tokensBefore: 145_834, tokensAfter: 5100 }]);
  });

  test("bear out that a reply which failed is not sent again", async ({ home }) => {
    const failed = assistant(`The vault is ops/42. ${"Then more. ".repeat(2000)}`, { stopReason: "error" });
    const path = put(
      home,
      "s.jsonl",
      session([user("The key is K-1."), paid(5000), user("Go"), failed, user("Again"), paid(5030)]),
    );
    expect((await trace("K-1", path, {}, { home })).events).toMatchObject([{ state: "present", lastTurn: 3 }]);
    expect((await trace("ops/42", path, {}, { home })).events.at(-1)).toMatchObject({ state: "gone", lastTurn: 3 });
  });
});

describe("a rollout's calls", () => {
  const summary = (message: string) => ({ type: "compacted", payload: { message, replacement_history: [] } });
  const response = (input_tokens: number) => ({
    type: "token_usage_record",
    payload: { usage: { input_tokens, output_tokens: 10 } },
  });
  const asked = [onModel(), said("user", "Hi"), said("assistant", "Done."), response(100), spent(100)];

  test.for([
    ["within a turn", task(...asked, said("assistant", "So far."), response(200), spent(200), summary("So far."))],
    ["that was asked for", [...task(...asked), ...task(said("assistant", "So far."), spent(200), summary("So far."))]],
    ["whose answer is not logged", task(...asked, spent(200), summary("So far."))],
    ["that the provider made", [...task(...asked), ...task(response(200), summary(""))]],
  ] as const)("include a compaction %s, which its card shows", async ([, lines], { home }) => {
    const read = reading(home, rolloutName(1), rollout([...lines]));
    expect(await read(kinds)).toEqual(["chat 100", "compaction 200"]);
    const card = await read((all) =>
      queries.compactionEffect(all, { spanId: queries.compactions(all)[0].audits[0].spanId, pins: [] }),
    );
    expect(card!.calls).toMatchObject({ inputTokens: 200, cost: expect.closeTo(0.3) });
  });

  test("include one whose turn was stopped before it was counted", async ({ home }) => {
    const lines = [
      event("task_started"),
      ...asked.slice(0, 4),
      event("turn_aborted"),
      ...task(said("user", "Go"), said("assistant", "Ok"), response(150), spent(150)),
    ];
    expect(await reading(home, rolloutName(1), rollout(lines))(kinds)).toEqual(["chat 100", "chat 150"]);
  });

  test("take the place of the sum that the transcript has, with the kind of its turn", async ({ home }) => {
    put(
      home,
      rolloutName(1),
      rollout([event("task_started", { turn_id: "t" }), ...asked, said("assistant", "More."), spent(120)], {
        id: uuid(1),
      }),
    );
    const read = ofSession(home, [
      user("[OpenClaw heartbeat poll]"),
      paid(220, {}, { idempotencyKey: `codex-app-server:${uuid(1)}:t:assistant` }),
    ]);
    expect(await read(kinds)).toEqual(["heartbeat 100", "heartbeat 120"]);
  });
});

test.skipIf(!sample(""))("a real session costs what its replies say", async ({ home }) => {
  const { report } = await inspect(join(sample(""), "pi-session-v1.jsonl"), {}, { home });
  expect([report.usage.totals.cost!.toFixed(2), report.held!.itemsInDoubt]).toEqual(["30.33", 0]);
});
