import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import type { Message, RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import type { FinishReason, GenerateContentResponse } from "@google/genai";
import type { ChatResponse } from "ollama";
import type { ChatCompletionChunk } from "openai/resources/chat/completions";
import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import type { ModelApiId } from "../../src/lifecycle/domain/requests/apis.ts";

// One loopback server for every API. What it streams is written against each vendor's own types.

interface Plan {
  text?: string;
  call?: { name: string; args: Record<string, unknown> };
  /** It stops at the output limit. */
  cut?: boolean;
  /** The stream ends before the answer does. */
  unfinished?: boolean;
  error?: string;
  status?: number;
  headers?: Record<string, string>;
}
type Said = Plan & { text: string; input: number };

export const [CACHED, OUTPUT, SERVED_MODEL] = [40, 5, "as-served"];
const halves = (text: string) => [text.slice(0, 3), text.slice(3)];

function responses({ text, call, cut, input }: Said): ResponseStreamEvent[] {
  const item: ResponseOutputItem = call
    ? { type: "function_call", call_id: "call_1", name: call.name, arguments: JSON.stringify(call.args) }
    : {
        type: "message",
        id: "m",
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text, annotations: [] }],
      };
  const response = {
    model: SERVED_MODEL,
    incomplete_details: cut ? { reason: "max_output_tokens" } : null,
    usage: { input_tokens: input, output_tokens: OUTPUT, input_tokens_details: { cached_tokens: CACHED } },
  } as Response;
  return [
    { type: "response.output_item.done", item, output_index: 0, sequence_number: 0 },
    { type: cut ? "response.incomplete" : "response.completed", response, sequence_number: 1 },
  ];
}

function completions({ text, call, cut, input }: Said): ChatCompletionChunk[] {
  const chunk = { id: "c", object: "chat.completion.chunk", created: 0, model: SERVED_MODEL } as const;
  const deltas: ChatCompletionChunk.Choice.Delta[] = call
    ? [
        { tool_calls: [{ index: 0, id: "call_1", type: "function", function: { name: call.name, arguments: "" } }] },
        ...halves(JSON.stringify(call.args)).map((part) => ({
          tool_calls: [{ index: 0, function: { arguments: part } }],
        })),
      ]
    : halves(text).map((content) => ({ content }));
  const usage = { prompt_tokens: input, completion_tokens: OUTPUT, total_tokens: input + OUTPUT };
  return [
    ...deltas.map((delta) => ({ ...chunk, choices: [{ index: 0, delta, finish_reason: null }] })),
    { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: cut ? "length" : call ? "tool_calls" : "stop" }] },
    { ...chunk, choices: [], usage: { ...usage, prompt_tokens_details: { cached_tokens: CACHED } } },
  ];
}

function anthropic({ text, call, cut, input }: Said): RawMessageStreamEvent[] {
  type Ending = Extract<RawMessageStreamEvent, { type: "message_delta" }>;
  const usage = { input_tokens: input - CACHED, cache_read_input_tokens: CACHED, output_tokens: 1 };
  return [
    { type: "message_start", message: { model: SERVED_MODEL, usage } as Message },
    {
      type: "content_block_start",
      index: 0,
      content_block: call
        ? { type: "tool_use", id: "call_1", name: call.name, input: {}, caller: { type: "direct" } }
        : { type: "text", text: "", citations: null },
    },
    ...halves(call ? JSON.stringify(call.args) : text).map((part): RawMessageStreamEvent => ({
      type: "content_block_delta",
      index: 0,
      delta: call ? { type: "input_json_delta", partial_json: part } : { type: "text_delta", text: part },
    })),
    {
      type: "message_delta",
      delta: { stop_reason: cut ? "max_tokens" : call ? "tool_use" : "end_turn" } as Ending["delta"],
      usage: { output_tokens: OUTPUT } as Ending["usage"],
    },
    { type: "message_stop" },
  ];
}

function google({ text, call, cut, input }: Said): Partial<GenerateContentResponse>[] {
  const parts = call
    ? [{ functionCall: call, thoughtSignature: "c2lnbmVk" }]
    : halves(text).map((part) => ({ text: part }));
  return [
    ...parts.map((part) => ({ candidates: [{ content: { role: "model", parts: [part] } }] })),
    {
      candidates: [{ finishReason: (cut ? "MAX_TOKENS" : "STOP") as FinishReason }],
      usageMetadata: {
        promptTokenCount: input,
        cachedContentTokenCount: CACHED,
        candidatesTokenCount: 3,
        thoughtsTokenCount: 2,
      },
      modelVersion: SERVED_MODEL,
    },
  ];
}

function ollama({ text, call, cut, input }: Said): Partial<ChatResponse>[] {
  const empty = { role: "assistant", content: "" };
  const messages = call
    ? [{ ...empty, tool_calls: [{ function: { name: call.name, arguments: call.args } }] }]
    : halves(text).map((content) => ({ ...empty, content }));
  const counts = { prompt_eval_count: input, eval_count: OUTPUT };
  return [
    ...messages.map((message) => ({ model: SERVED_MODEL, message, done: false })),
    { model: SERVED_MODEL, message: empty, done: true, done_reason: cut ? "length" : "stop", ...counts },
  ];
}

const ROUTES: [ModelApiId, RegExp, (said: Said) => object[]][] = [
  ["openai-responses", /^\/v1\/responses$/, responses],
  ["openai-completions", /^\/v1\/chat\/completions$/, completions],
  ["anthropic-messages", /^\/v1\/messages$/, anthropic],
  ["google-generative-ai", /^\/v1beta\/models\/[^/]+:streamGenerateContent$/, google],
  ["ollama", /^\/api\/chat$/, ollama],
];

export async function startVendors() {
  const requests: { api?: ModelApiId; url: URL; headers: any; body: any; input: number }[] = [];
  const plans: Plan[] = [];

  async function answer(incoming, response) {
    const url = new URL(incoming.url, "http://127.0.0.1");
    const [api, , eventsOf] = ROUTES.find(([, path]) => path.test(url.pathname)) ?? [];
    const body = await json(incoming);
    const input = CACHED + Math.round(JSON.stringify(body).length / 4);
    const number = requests.push({ api, url, headers: incoming.headers, body, input, at: Date.now() });
    const plan = plans.shift() ?? {};
    if (plan.error || !eventsOf) {
      const message = plan.error ?? "No such route";
      return response
        .writeHead(eventsOf ? (plan.status ?? 400) : 404, { "content-type": "application/json", ...plan.headers })
        .end(JSON.stringify({ error: api === "ollama" ? message : { message } }));
    }
    response.writeHead(200, { "content-type": api === "ollama" ? "application/x-ndjson" : "text/event-stream" });
    for (const event of eventsOf({ text: `reply ${number}`, ...plan, input }).slice(
      0,
      plan.unfinished ? 1 : undefined,
    )) {
      const [line, name] = [JSON.stringify(event), "type" in event ? `event: ${String(event.type)}\n` : ""];
      response.write(api === "ollama" ? `${line}\n` : `${name}data: ${line}\n\n`);
    }
    return response.end();
  }

  const server = createServer((incoming, response) => void answer(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as any).port}`;
  return {
    origin,
    /** As OpenClaw's docs have it written for this API. */
    baseUrl: (api: ModelApiId) =>
      origin + (api.startsWith("openai") ? "/v1" : api === "google-generative-ai" ? "/v1beta" : ""),
    requests,
    get last() {
      return requests.at(-1)!;
    },
    plan: (...next: Plan[]) => void plans.push(...next),
    close: () => server.close().closeAllConnections(),
  };
}

/** An `openclaw.json` as the user of a local ollama has it. */
export const ollamaConfig = (baseUrl: string, plugin: string, llm?: object) => ({
  meta: { lastTouchedVersion: "2026.9.6" },
  agents: { defaults: { model: { primary: "ollama/qwen3:32b" } } },
  models: {
    mode: "merge",
    providers: {
      ollama: {
        baseUrl,
        api: "ollama",
        apiKey: "ollama-local",
        models: [
          { id: "qwen3:32b", name: "Qwen", input: ["text"], contextWindow: 40_960, contextTokens: 32_768 },
          { id: "qwen3:4b", name: "Small Qwen", params: { num_ctx: 8192 } },
        ],
      },
      bedrock: { api: "bedrock-converse-stream", baseUrl: "https://bedrock.example", auth: "aws-sdk" },
      anthropic: { apiKey: "written-out-in-the-config" },
    },
  },
  plugins: {
    load: { paths: [plugin] },
    slots: { contextEngine: "fixture" },
    entries: { fixture: { config: { summaryModel: "ollama/qwen3:4b" }, llm } },
  },
});

/** The members of an engine that has its `summaryModel` sum up the history. */
export const SUMMARY_ENGINE = `
  info: { ownsCompaction: true, transcriptSemantics: { currentTurnFence: "before-current-turn-entry-v1", turnAdvancementIdempotency: "atomic-idempotent-v1" } },
  commitTurn: async () => ({ status: "committed" }),
  async assemble({ messages }) {
    const kept = globalThis.summary ? [{ role: "compactionSummary", summary: globalThis.summary }, ...messages.slice(2)] : messages;
    return { messages: kept, estimatedTokens: Math.ceil(JSON.stringify(kept).length / 4) };
  },
  async compact({ runtimeContext: { llm } }) {
    const messages = [{ role: "user", content: "Sum up the first exchange." }];
    globalThis.summary = (await llm.complete({ model: api.pluginConfig.summaryModel, messages, maxTokens: 200, purpose: "summary" })).text;
    return { ok: true, compacted: true };
  },`;
