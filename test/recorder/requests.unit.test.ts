import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, vi } from "vitest";
import { readBody } from "../../src/lifecycle/domain/requests/bodies.ts";
import { itemText } from "../../src/lifecycle/domain/requests/items.ts";
import { placesIn } from "../../src/lifecycle/formats/spool/records.ts";
import { withRequests } from "../../src/lifecycle/formats/spool/requests.ts";
import { Spool, spoolFilesOf } from "../../src/lifecycle/formats/spool/spool.ts";
import { recorderStatusIn } from "../../src/lifecycle/formats/watch/recorder-status.ts";
import { billFor, configWith, paid } from "../support/bills.ts";
import { startCollector } from "../support/collector.ts";
import { loadRecorder } from "../support/gateway.ts";
import { session, user } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { put } from "../support/state-folder.ts";

const IMAGE = "A".repeat(400);
const asking = (text: string) => ({ model: "m", input: [{ role: "user", content: text }] });

async function listening(home: string, engines = new Map(), answer?: Parameters<typeof startCollector>[0]) {
  const server = await startCollector(answer);
  const { fire } = loadRecorder(home, engines);
  onTestFinished(() => (fire("gateway_stop"), server[Symbol.dispose]()));
  const post = (path: string, body: object, headers = {}) =>
    fetch(server.url + path, { method: "POST", body: JSON.stringify(body), headers }).then((answer) => answer.text());
  let calls = 0;
  const { spool: dir } = placesIn(home);
  return {
    fire,
    post,
    server,
    /** As OpenClaw makes a call for a session. With `isTraced`, another plugin has changed the trace that is sent. */
    async call(sessionId: string, body: object, { path = "/v1/responses", isTraced = false, sessionKey = "" } = {}) {
      const callId = `${(calls += 1)}`;
      fire(
        "model_call_started",
        { callId, sessionId, sessionKey: sessionKey || undefined },
        { trace: { spanId: callId } },
      );
      await post(path, body, { traceparent: `00-1-${isTraced ? "other" : callId}-01`, "x-key": "header-value" });
      return () => fire("model_call_ended", { callId, requestPayloadBytes: JSON.stringify(body).length });
    },
    stored: () =>
      readdirSync(dir)
        .map((name) => readFileSync(join(dir, name), "utf8"))
        .join(""),
    requestsOf(sessionId: string) {
      using spool = Spool.of(spoolFilesOf(dir, sessionId));
      const turn: any = { kind: "turn", startedAt: 0, items: [], requests: [] };
      return (withRequests([turn], spool.requests)[0] as any).requests.map(({ traced }) => ({ ...traced() }));
    },
  };
}

test.for([
  [
    "openai-responses",
    "/v1/responses",
    {
      model: "m",
      instructions: "Rules",
      input: [
        {
          role: "user",
          content: [
            { type: "input_text", text: "Hi" },
            { type: "input_image", image_url: `data:image/png;base64,${IMAGE}` },
          ],
        },
      ],
    },
  ],
  [
    "openai-completions",
    "/v1/chat/completions",
    {
      model: "m",
      messages: [
        { role: "developer", content: "Rules" },
        { role: "user", content: "Hi" },
      ],
    },
  ],
  [
    "anthropic-messages",
    "/v1/messages",
    {
      model: "m",
      system: [{ text: "You" }, { text: "Rules" }],
      messages: [
        { role: "user", content: "Hi" },
        { role: "user", content: [{ type: "image", source: { media_type: "image/png", data: IMAGE } }] },
      ],
    },
  ],
  [
    "google-generative-ai",
    "/v1beta/models/m:streamGenerateContent",
    {
      systemInstruction: { parts: [{ text: "Rules" }] },
      contents: [{ role: "user", parts: [{ text: "Hi" }, { inlineData: { mimeType: "image/png", data: IMAGE } }] }],
    },
  ],
  [
    "ollama",
    "/api/chat",
    {
      model: "m",
      messages: [
        { role: "system", content: "Rules" },
        { role: "user", content: "Hi", images: [IMAGE] },
      ],
    },
  ],
] as const)(
  "a request of %s is sent untouched, and recorded without its headers, query and images",
  async ([api, path, body], { home }) => {
    const gateway = await listening(home);
    await gateway.call("s", body, { path: `${path}?key=query-value` });
    expect(gateway.server.received()).toBe(JSON.stringify(body));
    const [request] = gateway.requestsOf("s");
    expect(request).toMatchObject({ api, model: "m", purpose: "turn" });
    const { instructions, input } = readBody(request)!;
    expect([instructions, itemText(input[0])]).toEqual([
      expect.stringContaining("Rules"),
      expect.stringContaining("Hi"),
    ]);
    expect(gateway.stored()).not.toMatch(/header-value|query-value|AAAAAAAA/);
  },
);

test("each item is stored once, masked, and other traffic not at all", async ({ home }) => {
  const gateway = await listening(home);
  const first = { ...asking("Use gateway-pass-phrase"), instructions: "Long rules" };
  await gateway.call("s", first);
  await gateway.call("s", { ...first, input: [...first.input, { role: "user", content: "More" }] });
  await gateway.post("/bot1/sendMessage", asking("To a channel"));
  await gateway.post("/v1/messages", { content: "To a channel" });
  gateway.fire("gateway_stop");
  expect(gateway.stored().match(/Long rules|Use [^"]*|More|To a channel/g)).toEqual([
    "Long rules",
    "Use [credential]",
    "More",
  ]);
});

test("two sessions' calls at once are told apart by their traces, or else by their sizes, and never by a guess", async ({
  home,
}) => {
  const gateway = await listening(home);
  const together = async (isTraced: boolean, ...texts: string[]) => {
    const ends = await Promise.all(texts.map((text, index) => gateway.call(`s${index}`, asking(text), { isTraced })));
    for (const end of ends) end();
  };
  await together(false, "a1", "b1");
  await together(true, "a2", "b2, longer");
  await together(true, "a3 too", "b3 too");
  gateway.fire("gateway_stop");
  const said = (id: string) =>
    gateway
      .requestsOf(id)
      .map(({ body }) => itemText(body.input[0]))
      .toSorted();
  expect(["s0", "s1", "gateway"].map(said)).toEqual([
    ["a1", "a2"],
    ["b1", "b2, longer"],
    ["a3 too", "b3 too"],
  ]);
  expect(recorderStatusIn(home)?.untied).toBe(2);
});

test("an engine's own call is its session's, and a call that went another way says so", async ({ home }) => {
  const registration: any = { factory: () => ({ compact: () => gateway.post("/v1/responses", asking("Sum up")) }) };
  const gateway = await listening(home, new Map([["e", registration]]));
  await registration.factory({}).compact({ sessionId: "s" });
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  gateway.fire("model_call_started", { callId: 1, sessionId: "s" });
  gateway.fire("model_call_ended", { callId: 1 });
  vi.runAllTimers().useRealTimers();
  expect(gateway.requestsOf("s")).toMatchObject([
    { purpose: "llm", body: { model: "m" } },
    { purpose: "turn", missing: expect.stringContaining("WebSocket") },
  ]);
});

test("an engine that was loaded again is recorded again, though no hook tells of that", async ({ home }) => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const engines = new Map();
  const gateway = await listening(home, engines);
  gateway.fire("model_call_started", { runId: 1 });
  vi.advanceTimersByTime(30_000);
  expect(recorderStatusIn(home)?.isMissingRuns).toBe(true);

  engines.set("e", { factory: () => ({ ingest: () => ({ ingested: true }) }) });
  vi.advanceTimersByTime(500);
  engines.get("e").factory({}).ingest({ sessionId: "s" });
  gateway.fire("model_call_started", { runId: 2 });
  vi.advanceTimersByTime(30_000);
  expect([gateway.stored(), recorderStatusIn(home)?.isMissingRuns]).toEqual([
    expect.stringContaining("ingested"),
    false,
  ]);
});

test("a request past the limit is recorded without its body, and says why", async ({ home }) => {
  const { call, requestsOf } = await listening(home);
  (await call("s", asking("x".repeat(65 * 2 ** 20))))();
  expect(requestsOf("s")).toMatchObject([{ body: undefined, missing: expect.stringContaining("64 MB") }]);
});

const events = (...all: object[]) => all.map((each) => `event: x\ndata: ${JSON.stringify(each)}\n\n`).join("");
const SECRET_ANSWER = { text: 'It said "usage": {"input_tokens": 1} and ANSWER-TEXT' };

test.for([
  [
    "/v1/responses",
    events(SECRET_ANSWER, {
      response: {
        usage: {
          input_tokens: 100,
          output_tokens: 7,
          input_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 },
        },
      },
    }),
    { cacheWrite: 30 },
  ],
  [
    "/v1/chat/completions",
    JSON.stringify(
      {
        ...SECRET_ANSWER,
        usage: { prompt_tokens: 100, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 60 } },
      },
      undefined,
      2,
    ),
    {},
  ],
  [
    "/v1/messages",
    events(
      { message: { usage: { input_tokens: 10, cache_read_input_tokens: 60, cache_creation_input_tokens: 30 } } },
      SECRET_ANSWER,
      { usage: { output_tokens: 7 } },
    ),
    { cacheWrite: 30 },
  ],
  [
    "/v1beta/models/m:streamGenerateContent",
    events(SECRET_ANSWER, {
      usageMetadata: {
        promptTokenCount: 100,
        cachedContentTokenCount: 60,
        candidatesTokenCount: 5,
        thoughtsTokenCount: 2,
      },
    }),
    {},
  ],
  [
    "/api/chat",
    `${JSON.stringify(SECRET_ANSWER)}\n{"done":true,"prompt_eval_count":100,"eval_count":7}\n`,
    { cachedTokens: 0 },
  ],
] as const)(
  "of a packed answer from %s, the bill gets the counts and nothing is kept of the text",
  async ([path, answer, { cacheWrite = 0, cachedTokens = 60 }]: any, { home }) => {
    const state = join(home, "state");
    put(state, "openclaw.json", configWith());
    const gateway = await listening(state, new Map(), (response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(answer)),
    );
    await gateway.post(path, asking("Name this chat."));
    gateway.fire("gateway_stop");
    const counts = { inputTokens: 100, cachedTokens, cacheWriteTokens: cacheWrite, outputTokens: 7, unpriced: 0 };
    expect((await billFor(home)).by("kind")).toEqual({ utility: expect.objectContaining(counts) });
    expect(gateway.stored()).not.toContain("ANSWER-TEXT");
  },
);

test("the bill has a turn's call once, and with it the summary and the memory flush that no transcript has", async ({
  home,
}) => {
  const state = join(home, "state");
  put(state, "openclaw.json", configWith());
  const sizes = [1000, 200, 30];
  const gateway = await listening(state, new Map(), (response) =>
    response.end(events({ response: { usage: { input_tokens: sizes.shift(), output_tokens: 10 } } })),
  );
  const now = (entry: object) => ({ ...entry, timestamp: new Date().toISOString() });
  const asked = now(user("Hi"));
  (await gateway.call("s1", asking("Hi")))();
  const reply = now(paid(1000));
  put(state, "agents/main/sessions/s1.jsonl", session([asked, reply]));
  await vi.waitFor(() => expect(Date.now()).toBeGreaterThan(Date.parse(reply.timestamp)));
  (await gateway.call("s1", asking("Summarize.")))();
  (
    await gateway.call("flush", asking("Pre-compaction memory flush."), {
      sessionKey: "agent:main:internal-session-effects:1",
    })
  )();
  const bill = await billFor(home);
  expect(Object.values(bill.by("kind")).map(({ key, inputTokens }) => [key, inputTokens])).toEqual([
    ["chat", 1000],
    ["compaction", 200],
    ["memory-flush", 30],
  ]);
  expect([bill.unseen, Object.keys(bill.by("agent"))]).toEqual([[], ["main"]]);
});

test("a summary's call is not taken for that of a turn which then failed", async ({ home }) => {
  const { call, requestsOf } = await listening(home);
  (await call("s", { ...asking("Hi"), tools: [{ name: "read" }] }))();
  (await call("s", asking("Summarize.")))();
  expect(requestsOf("s")).toMatchObject([{ purpose: "llm" }, { purpose: "llm" }]);
});
