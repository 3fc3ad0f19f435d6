import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { exportTraces } from "../../src/lifecycle/app/commands/export.ts";
import { withDestination } from "../../src/lifecycle/formats/otel/destination.ts";
import { startCollector } from "../support/collector.ts";
import { assistant, INCIDENT, rollout, session, user, write } from "../support/histories.ts";
import { test } from "../support/home.ts";
import { sketch } from "../support/sketch.ts";
import { codexTurn } from "../support/state-folder.ts";

const KEY = "sk-proj-4f9a8b7c6d5e4f3a2b1c0d9e8f7a6b5c";
const flat = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

function spansIn(file: string) {
  const requests = readFileSync(file, "utf8").trim().split("\n");
  const spans = requests.flatMap((line) => JSON.parse(line).resourceSpans[0].scopeSpans[0].spans);
  return spans.map((span) => ({ ...span, attributes: flat(span.attributes) }));
}

async function exported(home: string, content: boolean) {
  const played = sketch()
    .turn(`Deploy with ${KEY} to Oslo`, { usage: { input: 900, cached: 600 } })
    .turn()
    .compact({ summary: "They deployed to Oslo." })
    .turn("And now?", { steps: { assemble: { error: "no index for Oslo" } } });
  const file = join(home, "traces.jsonl");
  const { traces } = played.query("telemetry", { conversationId: "chat-1", content, from: 0 });
  await withDestination(file, "replace", (destination) => destination.send(traces));
  return { spans: spansIn(file), text: readFileSync(file, "utf8") };
}

test("each turn is a trace, with usage on its model calls, engine steps as spans and findings as events", async ({
  home,
}) => {
  const { spans, text } = await exported(home, false);
  const traces = [...Map.groupBy(spans, ({ traceId }) => traceId).values()];
  expect(traces.map(([root]) => root.name)).toEqual(["invoke_agent", "invoke_agent", "compaction", "invoke_agent"]);
  expect(new Set(spans.map(({ attributes }) => attributes["gen_ai.conversation.id"]))).toEqual(new Set(["chat-1"]));

  const [[root, assemble, chat], , compaction, [failedTurn, ...steps]] = traces;
  expect(assemble).toMatchObject({ name: "engine assemble", parentSpanId: root.spanId });
  expect(chat).toMatchObject({ kind: 3, parentSpanId: root.spanId });
  expect(chat.attributes).toMatchObject({
    "gen_ai.operation.name": "chat",
    "gen_ai.usage.input_tokens": 900,
    "gen_ai.usage.cache_read.input_tokens": 600,
    "gen_ai.usage.output_tokens": 5,
  });
  expect(compaction.map(({ name }) => name)).toEqual(expect.arrayContaining(["engine compact", "native compaction"]));
  expect(steps.find(({ name }) => name === "engine assemble").status).toEqual({ code: 2 });
  expect(failedTurn.events.map(({ attributes }) => flat(attributes)["turnscope.finding.rule"])).toContain(
    "engine-error",
  );
  expect(text).not.toContain("Oslo");
});

test("--content adds the prompt, the summary and the error, but no credential", async ({ home }) => {
  const { text } = await exported(home, true);
  for (const said of ["Deploy with [credential] to Oslo", "They deployed to Oslo.", "no index for Oslo"])
    expect(text).toContain(said);
  expect(text).not.toContain(KEY);
});

test("a file is exported under its session's id, with the same span ids each time, and never over itself", async ({
  home,
}) => {
  const [file, otlp] = [write(home, "incident.jsonl", INCIDENT), join(home, "out.jsonl")];
  const report = await exportTraces(file, { otlp }, { home });
  const first = spansIn(otlp);
  expect(report).toMatchObject({ conversationId: (INCIDENT[0] as any).id, traces: 4, spans: first.length });
  expect(new Set(first.map(({ spanId }) => spanId)).size).toBe(first.length);
  await exportTraces(file, { otlp }, { home });
  expect(spansIn(otlp)).toEqual(first);

  const before = readFileSync(file, "utf8");
  await expect(exportTraces(file, { otlp: file }, { home })).rejects.toThrow("is not a file of OTLP traces");
  expect(readFileSync(file, "utf8")).toBe(before);
});

test("a collector gets protobuf with the usual headers, and its refusal is an error that names it", async ({
  home,
}) => {
  const file = write(home, "incident.jsonl", INCIDENT);
  vi.stubEnv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=ops");
  using collector = await startCollector();
  await exportTraces(file, { otlp: collector.url }, { home });
  const headers = { "content-type": "application/x-protobuf", "x-team": "ops" };
  expect(collector.requests).toMatchObject([{ url: "/v1/traces", headers, body: expect.stringContaining("chat") }]);

  using refusing = await startCollector((response) => response.writeHead(401).end());
  await expect(exportTraces(file, { otlp: refusing.url }, { home })).rejects.toThrow(
    `${refusing.url}/v1/traces did not take the traces: 401 Unauthorized.`,
  );
  await expect(exportTraces(file, { otlp: "localhost:4318" }, { home })).rejects.toThrow("not an OTLP/HTTP address");
});

test.for(["otel-collector", "collector.example/v1/traces"])("%s is not taken for a file", async (otlp, { home }) => {
  await expect(exportTraces(write(home, "s.jsonl", INCIDENT), { otlp }, { home })).rejects.toThrow(
    "could be a collector or a file",
  );
});

test.for([
  ["application/x-protobuf", "\x0a\x08\x08\x03\x12\x04Full", /refused 3 of \d+ spans: Full/],
  ["application/json", '{"partialSuccess":{"rejectedSpans":"2"}}', /refused 2 of \d+ spans\./],
  ["text/html; charset=utf-8", "<h1>Sign in</h1>", /it answered with a web page/],
] as const)("a 200 in %s that does not take the traces is an error", async ([type, body, cause], { home }) => {
  using collector = await startCollector((response) => response.writeHead(200, { "content-type": type }).end(body));
  await expect(exportTraces(write(home, "s.jsonl", INCIDENT), { otlp: collector.url }, { home })).rejects.toThrow(
    cause,
  );
});

test("the wait for a collector can be cancelled", async ({ home }) => {
  const stopping = new AbortController();
  using collector = await startCollector(() => stopping.abort(new Error("Cancelled")));
  await expect(
    exportTraces(write(home, "s.jsonl", INCIDENT), { otlp: collector.url }, { home, signal: stopping.signal }),
  ).rejects.toThrow("Cancelled");
});

test.for([
  ["anthropic", session([user("Hi."), assistant("Yes.", { provider: "anthropic", usage: { input: 9, output: 1 } })])],
  ["openai", rollout(codexTurn("t1", 1000), { model_provider: "openai" })],
] as const)("a file's traces name its provider, %s", async ([provider, records], { home }) => {
  const otlp = join(home, "out.jsonl");
  await exportTraces(write(home, "s.jsonl", records), { otlp }, { home });
  const calls = spansIn(otlp).filter(({ attributes }) => attributes["gen_ai.operation.name"]);
  expect(calls.map(({ attributes }) => attributes["gen_ai.provider.name"])).toEqual([provider, provider]);
});
