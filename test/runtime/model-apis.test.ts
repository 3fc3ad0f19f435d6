import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, vi } from "vitest";
import { MODEL_APIS } from "../../src/lifecycle/domain/requests/apis.ts";
import { findingsIn } from "../../src/lifecycle/workflows/scenario/expectations.ts";
import { PIXEL } from "../support/calls.ts";
import { turnscope } from "../support/cli.ts";
import { writeFiles } from "../support/folders.ts";
import { recordedRequests, startHostedService } from "../support/hosted.ts";
import { engineWith, told, writePlugin } from "../support/plugins.ts";
import { say, test as base } from "../support/sessions.ts";
import { CACHED, ollamaConfig, OUTPUT, SERVED_MODEL, startVendors, SUMMARY_ENGINE } from "../support/vendors.ts";
import { CODEX_VERSIONS } from "../support/versions.ts";

const test = base.extend<{ vendors: Awaited<ReturnType<typeof startVendors>> }>({
  async vendors({ task: _task }, provide) {
    const vendors = await startVendors();
    await provide(vendors);
    vendors.close();
  },
});
afterEach(() => void vi.unstubAllEnvs());

const KEY = "plain-words-as-a-key";
const messages = [{ role: "user" as const, content: "Sum up." }];
const schema = { type: "object", properties: { sum: { type: "string" } } };
const everythingIn = (dir: string) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"))
    .join();

/** How each API carries a key, a tool's call and result, and the hints of `llm.complete`, and how it words an overflow. */
const WIRE = {
  "openai-responses": {
    key: { authorization: `Bearer ${KEY}` },
    exchange: (body) => body.input.slice(-2),
    is: [{ type: "function_call", arguments: `{"path":"notes.txt"}` }, { output: "In the file." }],
    hints: { max_output_tokens: 20, temperature: 0.2, reasoning: { effort: "low" }, text: { format: { schema } } },
    overflow: "Your input exceeds the context window of this model.",
  },
  "openai-completions": {
    key: { authorization: `Bearer ${KEY}` },
    exchange: (body) => body.messages.slice(-2),
    is: [{ tool_calls: [{ id: "call_1" }] }, { role: "tool", tool_call_id: "call_1", content: "In the file." }],
    hints: { max_tokens: 20, temperature: 0.2, reasoning_effort: "low", response_format: { json_schema: { schema } } },
    overflow: "the request exceeds the available context size, try increasing it",
  },
  "anthropic-messages": {
    key: { "x-api-key": KEY },
    exchange: (body) => body.messages.slice(-2).flatMap(({ content }) => content),
    is: [
      { type: "tool_use", input: { path: "notes.txt" } },
      { tool_use_id: "call_1", cache_control: {} },
    ],
    hints: { max_tokens: 20, temperature: 0.2, output_config: { effort: "low", format: { schema } } },
    overflow: "prompt is too long: 210000 tokens > 200000 maximum",
  },
  "google-generative-ai": {
    key: { "x-goog-api-key": KEY },
    exchange: (body) => body.contents.slice(-2).flatMap(({ parts }) => parts),
    is: [{ functionCall: { name: "read" }, thoughtSignature: "c2lnbmVk" }, { functionResponse: { name: "read" } }],
    hints: {
      generationConfig: {
        maxOutputTokens: 20,
        temperature: 0.2,
        thinkingConfig: { thinkingLevel: "LOW" },
        responseJsonSchema: schema,
      },
    },
    overflow: "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
  },
  ollama: {
    key: { authorization: `Bearer ${KEY}` },
    exchange: (body) => body.messages.slice(-2),
    is: [{ tool_calls: [{ function: { arguments: { path: "notes.txt" } } }] }, { role: "tool", tool_name: "read" }],
    hints: { options: { num_predict: 20, temperature: 0.2 }, think: "low", format: schema },
    overflow: "the input length exceeds the context length",
  },
};

describe.for(MODEL_APIS)("%s", (api) => {
  const wire = WIRE[api];

  test("a conversation is recorded as it was sent, and read as any other", async ({ start, vendors, home }) => {
    vi.stubEnv("VENDOR", KEY);
    const workspace = writeFiles(join(home, "workspace"), { "notes.txt": "In the file." });
    const baseUrl = vendors.baseUrl(api);
    const session = await start({ runtime: "openclaw", api, baseUrl, apiKeyEnv: "VENDOR", model: "m", workspace });
    vendors.plan({ call: { name: "read", args: { path: "notes.txt" } } }, { text: "It is there." });
    expect((await session.submit("Look.", { images: [PIXEL] })).result).toMatchObject({ reply: "It is there." });
    expect(wire.exchange(vendors.last.body)).toMatchObject(wire.is);
    expect(vendors.last).toMatchObject({ api, headers: wire.key });
    expect(JSON.stringify(vendors.last.body)).toContain(PIXEL.data);

    const { spanId: rootId } = await session.submit("Again.");
    const recorded = await recordedRequests(session);
    expect(recorded.map(({ body }) => body)).toEqual(vendors.requests.map(({ body }) => body));
    const [request] = await session.query("requests", { rootId });
    const cachedTokens = api === "ollama" ? undefined : CACHED;
    expect(request).toMatchObject({ api, model: "m", inputTokens: vendors.last.input });
    expect(request.cachedTokens).toBe(cachedTokens);
    const { rows } = await session.query("rows", { list: "request", id: request.id, limit: 50 });
    const shown = rows.map(({ role, preview }) => `${role}: ${preview}`);
    expect(shown.slice(0, 2)).toEqual([
      expect.stringMatching(/^tools: .*"name"/),
      expect.stringMatching(/^instructions: You are/),
    ]);
    expect(shown.slice(-6)).toEqual([
      "user: Look.",
      "user: [not text]",
      `toolCall: read {"path":"notes.txt"}`,
      "toolResult: In the file.",
      "assistant: It is there.",
      "user: Again.",
    ]);
    const texts = ["In the file.", "Never said."];
    expect(await session.query("inRequest", { rootId, texts })).toEqual({ found: [true, false] });
    expect(await findingsIn(session)).toEqual([]);
    expect((await session.store.mirror.messages()).at(-1)).toMatchObject({ api });

    vendors.plan({ error: wire.overflow }, { text: "SUMMARY" }, { text: "Cut sho", cut: true });
    expect(await say(session, "More.")).toMatchObject({ status: "completed", reply: "Cut sho" });
    expect(JSON.stringify(vendors.last.body)).toContain("SUMMARY");
    vendors.plan({ unfinished: true }, { error: `Bad key ${KEY}`, status: 401 });
    expect(await say(session, "Half.")).toMatchObject({ status: "failed" });
    expect((await say(session, "No.")).error).toBe(`HTTP 401: Bad key [credential] (${baseUrl})`);
    await session.close();
    expect(everythingIn(session.store.dir)).not.toContain(KEY);
  });

  test("llm.complete reaches a listed provider, with no key but its own", async ({ start, vendors, witness }) => {
    for (const name of ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"]) vi.stubEnv(name, KEY);
    for (const name of ["OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"])
      vi.stubEnv(name, `Authorization: Bearer ${KEY}\nX-Tenant: ${KEY}`);
    const session = await start({ providers: { other: { api, baseUrl: vendors.baseUrl(api) } } });
    vendors.plan({ text: "Cut sho", cut: true });
    const hints = { maxTokens: 20, temperature: 0.2, reasoning: "low", responseFormat: schema } as const;
    expect(await session.runner.engineHost.complete({ model: "other/small", messages, ...hints })).toMatchObject({
      text: "Cut sho",
      stopReason: "length",
      provider: "other",
      model: "small",
      responseModel: SERVED_MODEL,
      usage: { inputTokens: vendors.last.input - (api === "ollama" ? 0 : CACHED), outputTokens: OUTPUT },
      execution: { mode: "direct-provider", owner: { kind: "provider", id: "other" } },
    });
    const { body, headers, url } = vendors.last;
    expect(body).toMatchObject(wire.hints);
    expect([body.model ?? /(\w+):/.exec(url.pathname)?.[1], body.tools, witness.requests]).toEqual([
      "small",
      undefined,
      [],
    ]);
    expect(JSON.stringify(headers)).not.toMatch(/key|authorization/);
    expect((await recordedRequests(session)).map((each) => each.body)).toEqual([body]);
  });
});

test("a key in the address or in a header is sent, and never stored", async ({ start, vendors }) => {
  vi.stubEnv("IN_URL", "words-in-the-address");
  vi.stubEnv("IN_HEADER", "words-in-a-header");
  const entry = { api: "google-generative-ai", baseUrl: `${vendors.origin}/v1beta?key=\${IN_URL}` } as const;
  const providers = { gateway: { ...entry, headers: { "x-goog-api-key": "${IN_HEADER}" } } };
  const session = await start({ ...entry, provider: "gateway", providers });
  vendors.plan({ error: "Neither words-in-the-address nor words-in-a-header" });
  expect((await say(session, "Hello.")).error).toContain("Neither [credential] nor [credential]");
  const { url, headers } = vendors.last;
  expect([url.searchParams.get("key"), headers["x-goog-api-key"]]).toEqual([
    "words-in-the-address",
    "words-in-a-header",
  ]);
  await expect(session.configure({ baseUrl: `${vendors.origin}?key=written0ut` })).rejects.toThrow(
    "environment variable",
  );
  await expect(session.configure({ runtime: "codex" })).rejects.toThrow("Codex speaks only openai-responses");
  await session.close();
  expect(everythingIn(session.store.dir)).not.toMatch(/words-in|written0ut/);
});

test("a hint that the model refuses is left out from then on", async ({ start, witness }) => {
  const { engineHost } = (await start()).runner;
  witness.plan({ error: "Unsupported parameter: 'temperature'" });
  for (const text of ["reply 2", "reply 3"])
    expect(await engineHost.complete({ messages, temperature: 0.2 })).toMatchObject({ text, stopReason: "stop" });
  expect(witness.requests.map(({ body }) => body.temperature)).toEqual([0.2, undefined, undefined]);
});

test("as OpenClaw, a model needs permission, and one that fails returns no text", async ({ start, home, witness }) => {
  const engine = writePlugin(
    home,
    `api.registerCommand({ name: "ask", async handler({ args }) {
      tell("got", await api.runtime.llm.complete({ model: args, messages: ${JSON.stringify(messages)} }).catch(({ name, code }) => ({ name, code })));
    } });`,
  );
  const session = await start({ engine, host: "openclaw" });
  witness.plan({ error: "Out of credit" });
  await say(session, "/ask small", "/ask");
  expect(await told(session, "got")).toMatchObject([
    { name: "LlmCompleteError", code: "LLM_COMPLETION_NOT_AUTHORIZED" },
    { text: "", stopReason: "error", audit: { caller: { kind: "plugin", id: "fixture" } } },
  ]);
  expect(await findingsIn(session)).toMatchObject([{ rule: "completion-refused", blame: "input" }]);
});

test.for(CODEX_VERSIONS)(
  "signed in on Codex $version, llm.complete takes the model that it names, without an agent's tools",
  async ({ codexCommand }, { start, home }) => {
    const service = await startHostedService(home);
    const { engineHost } = (await start({ modelSource: "sign-in", codexCommand })).runner;
    await engineHost.complete({ model: "openai/gpt-6-astra", systemPrompt: "Be brief.", messages });
    const { model, tools, input } = service.held.at(-1);
    const held = input.flatMap((item) => item.tools ?? item.content.map(({ text }) => text));
    expect([model, tools ?? [], held]).toEqual(["gpt-6-astra", [], ["Be brief.", "Sum up."]]);
  },
);

test("on the command line, a config for ollama runs, and its engine's summaryModel is used", async ({
  home,
  vendors,
}) => {
  const plugin = writePlugin(home, engineWith(SUMMARY_ENGINE));
  writeFiles(home, {
    "openclaw.json": ollamaConfig(vendors.origin, plugin, { allowModelOverride: true }),
    "talk.json5": { steps: ["One.", "Two.", "/compact", { say: "Three.", expect: { inRequest: "reply 3" } }] },
  });
  const args = ["run", "talk.json5", "--config", "openclaw.json", "--host", "openclaw"];
  const { status, stderr } = await turnscope(home, args, { OPENAI_API_KEY: KEY });
  expect({ status, stderr }).toMatchObject({ status: 0 });
  const large = ["qwen3:32b", 32_768, undefined];
  expect(
    vendors.requests.map(({ body, headers }) => [body.model, body.options.num_ctx, headers.authorization]),
  ).toEqual([large, large, ["qwen3:4b", 8192, undefined], large]);
});

test.for(["codex", "openclaw"])(
  "on %s a config's provider gets only the key that is named for it, and --base-url only its own",
  async (runtime, { home, witness }) => {
    const { baseUrl } = witness;
    const env = { OPENAI_API_KEY: "meant-for-openai", NAMED: "named-in-the-entry" };
    async function keySentTo(id: string, entry: object, ...flags: string[]) {
      const config = { agents: { defaults: { model: `${id}/m` } }, models: { providers: { [id]: entry } } };
      writeFiles(home, { "config.json": config, "talk.json5": { steps: ["Hello."] } });
      const args = ["run", "talk.json5", "--config", "config.json", "--runtime", runtime, ...flags];
      expect(await turnscope(home, args, env)).toMatchObject({ status: 0 });
      return witness.last.headers.authorization;
    }
    expect(await keySentTo("own", { baseUrl })).toBeUndefined();
    expect(await keySentTo("openai", { baseUrl })).toBeUndefined();
    expect(await keySentTo("own", { baseUrl, apiKey: "${NAMED}" })).toBe(`Bearer ${env.NAMED}`);
    expect(await keySentTo("openai", { apiKey: "${NAMED}" }, "--base-url", baseUrl)).toBe(
      `Bearer ${env.OPENAI_API_KEY}`,
    );
  },
);

test("a server's Retry-After is waited for, unless it is longer than a minute", async ({ start, vendors }) => {
  const session = await start({ runtime: "openclaw", baseUrl: vendors.baseUrl("openai-responses") });
  const throttled = (seconds: string) => ({ error: "Slow down", status: 429, headers: { "retry-after": seconds } });
  vendors.plan(throttled("2"), { text: "At last." }, throttled("3600"));
  expect(await say(session, "One.")).toMatchObject({ reply: "At last." });
  expect(vendors.requests[1].at - vendors.requests[0].at).toBeGreaterThan(1990);
  expect((await say(session, "Two.")).error).toMatch(/^HTTP 429, with a wait of 3600.0 s: Slow down/);
  expect(vendors.requests).toHaveLength(3);
});
