import { buffer } from "node:stream/consumers";
import { zstdDecompressSync } from "node:zlib";
import { listenOnLoopback, portOf } from "../../src/lifecycle/support/loopback.ts";

const QUESTION = /Q(\d)(?: (with a tool|fails))?\b/g;

function replyTo({ input, tools = [] }, isCompaction: boolean) {
  const say = (text: string) => ({
    type: "message",
    role: "assistant",
    content: [{ type: "output_text", text, annotations: [] }],
  });
  if (isCompaction || tools.length === 0) return say("SUMMARY");
  const questionsIn = (item) => (item.role === "user" ? [...JSON.stringify(item.content).matchAll(QUESTION)] : []);
  const asked = input.findLastIndex((item) => questionsIn(item).length > 0);
  const [, number, wish] = questionsIn(input[asked]).at(-1)!;
  if (wish === "fails") throw new Error("The model was told to fail");
  if (!wish || input.slice(asked).some(({ type }) => type === "function_call_output")) return say(`A${number}`);
  const [name, args] = tools.some((tool) => tool.name === "exec_command")
    ? ["exec_command", { cmd: "cat notes.md", login: false }]
    : ["read", { path: "notes.md" }];
  return { type: "function_call", call_id: "call_1", name, arguments: JSON.stringify(args) };
}

function* eventsOf(id: string, item, input_tokens: number) {
  const [part] = item.content ?? [];
  const place = { item_id: item.id, content_index: 0 };
  yield { type: "response.created", response: { id, output: [] } };
  yield { type: "response.output_item.added", item: { ...item, ...(part ? { content: [] } : { arguments: "" }) } };
  if (part) yield { type: "response.content_part.added", ...place, part: { ...part, text: "" } };
  if (part) yield { type: "response.output_text.delta", ...place, delta: part.text };
  yield { type: "response.output_item.done", item };
  const usage = { input_tokens, output_tokens: 5, total_tokens: input_tokens + 5 };
  yield { type: "response.completed", response: { id, status: "completed", output: [item], usage } };
}

function kindOf({ input, tools = [], instructions }, isCompaction: boolean) {
  if (tools.length > 0 && !isCompaction)
    return /memory flush/i.test(JSON.stringify(input.slice(-2))) ? "memory-flush" : "chat";
  return isCompaction || /summarization/i.test(JSON.stringify([instructions, input[0]])) ? "compaction" : "utility";
}

/** The model of both hosts. It answers Q1 with A1, reads a file or fails when asked to, and keeps each turn's requests. */
export async function startModel({ counts = false } = {}) {
  const requests: any[] = [];
  const bill: Record<string, { requests: number; inputTokens: number }> = {};
  let count = 0;
  const server = await listenOnLoopback(async (request, response) => {
    const bytes = await buffer(request);
    const body = JSON.parse(String(request.headers["content-encoding"] === "zstd" ? zstdDecompressSync(bytes) : bytes));
    const isCompaction = String(request.headers["x-codex-turn-metadata"]).includes('"request_kind":"compaction"');
    if (!isCompaction && body.tools?.length > 0) requests.push(body);
    count += 1;
    const reply = replyTo(body, isCompaction);
    const item = { ...reply, id: `${reply.type === "message" ? "msg" : "fc"}_${count}`, status: "completed" };
    response.writeHead(200, { "content-type": "text/event-stream" });
    const tokens = counts ? Math.ceil(JSON.stringify(body).length / 4) : 1000;
    const line = (bill[kindOf(body, isCompaction)] ??= { requests: 0, inputTokens: 0 });
    [line.requests, line.inputTokens] = [line.requests + 1, line.inputTokens + tokens];
    for (const event of eventsOf(`resp_${count}`, item, tokens))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify({ ...event, output_index: 0 })}\n\n`);
    response.end();
  });
  return {
    baseUrl: `http://127.0.0.1:${portOf(server)}/v1`,
    /** By kind, all that it has answered. Each answer has five tokens. */
    bill,
    /** The requests since this was last called. */
    take: () => requests.splice(0),
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
