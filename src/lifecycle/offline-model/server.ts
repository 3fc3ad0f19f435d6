import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { ResponseItem } from "../harness/codex/generated/index.ts";
import { itemText, type ModelRequest } from "../harness/responses.ts";
import { sum } from "../support/basics.ts";
import { MEGABYTE } from "../support/bytes.ts";
import { holdsToken, listenOnLoopback, newToken, portOf, refuse } from "../support/loopback.ts";
import { serveParent } from "../support/rpc.ts";
import { countTokens } from "../support/tokens.ts";
import { digestText, parseRecord } from "../support/values.ts";
import { respond } from "./respond.ts";
import type { Script } from "./script.ts";

const MAX_REQUEST_BYTES = 128 * MEGABYTE;
const REMEMBERED_THREADS = 256;

const token = newToken();
/** Both are by `prompt_cache_key`, which Codex sets to the thread's id. */
const scripts = new LRUCache<string, Script>({ max: REMEMBERED_THREADS });
const previousRequests = new LRUCache<string, string[]>({ max: REMEMBERED_THREADS });

function usageOf(request: ModelRequest, reply: ResponseItem): object {
  const parts = [JSON.stringify(request.tools ?? []), request.instructions ?? "", ...request.input.map(itemText)];
  const digests = parts.map(digestText);
  const previous = previousRequests.get(request.prompt_cache_key ?? "") ?? [];
  if (request.prompt_cache_key) previousRequests.set(request.prompt_cache_key, digests);
  const firstChange = digests.findIndex((each, index) => each !== previous[index]);

  const input = sum(parts, countTokens);
  const output = countTokens(itemText(reply));
  return {
    input_tokens: input,
    input_tokens_details: { cached_tokens: firstChange < 0 ? input : sum(parts.slice(0, firstChange), countTokens) },
    output_tokens: output,
    total_tokens: input + output,
  };
}

function stream(response: ServerResponse, request: ModelRequest, reply: ResponseItem): void {
  const send = (type: string, fields: object): void =>
    void response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const id = randomUUID();
  const item = { ...reply, id: `${reply.type === "message" ? "msg" : "fc"}_${id}` };

  response.writeHead(200, { "content-type": "text/event-stream" });
  send("response.created", { response: { id } });
  if (reply.type === "message") {
    send("response.output_item.added", { item: { ...item, content: [] } });
    for (const delta of itemText(reply).match(/.{1,48}/gsu) ?? [])
      send("response.output_text.delta", { item_id: item.id, delta });
  }
  send("response.output_item.done", { item });
  send("response.completed", { response: { id, usage: usageOf(request, reply) } });
  response.end();
}

async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  if (!holdsToken(incoming.headers.authorization, `Bearer ${token}`))
    return refuse(response, 401, "This launch's token is required");
  if (incoming.method !== "POST" || incoming.url !== "/v1/responses") return refuse(response, 404, "No such route");
  if (!(Number(incoming.headers["content-length"]) <= MAX_REQUEST_BYTES)) {
    return refuse(response, 413, `A request must state its length, of at most ${MAX_REQUEST_BYTES / MEGABYTE} MB`);
  }

  const request = (await json(incoming)) as ModelRequest;
  const metadata = parseRecord(String(incoming.headers["x-codex-turn-metadata"]));
  const kind = metadata?.request_kind === "compaction" ? "compaction" : "turn";
  const script = scripts.get(request.prompt_cache_key ?? "");
  const action = script?.kind === kind ? script.actions[0] : undefined;
  const reply = respond(request, kind === "compaction", action);
  // Looking a tool up is not yet calling it.
  if (action && reply.type !== "tool_search_call") script?.actions.shift();
  if (action?.delayMs) await delay(action.delayMs);
  if (action?.error !== undefined) return refuse(response, 400, action.error);
  stream(response, request, reply);
}

const api = {
  async listen(): Promise<{ baseUrl: string; key: string }> {
    return { baseUrl: `http://127.0.0.1:${portOf(await listenOnLoopback(handle))}/v1`, key: token };
  },
  setScript: (cacheKey: string, script: Script): void => void scripts.set(cacheKey, script),
};
export type OfflineModelServer = typeof api;

serveParent(api);
