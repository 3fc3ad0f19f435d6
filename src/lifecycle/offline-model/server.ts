import { randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { ResponseItem } from "../harness/codex/generated/index.ts";
import { itemText, type ModelRequest } from "../harness/responses.ts";
import { sum } from "../support/basics.ts";
import { messageOf } from "../support/errors.ts";
import { MEGABYTE, parseRecord } from "../support/files.ts";
import { serveParent } from "../support/rpc.ts";
import { countTokens } from "../support/tokens.ts";
import { digestText } from "../support/values.ts";
import { respond } from "./respond.ts";
import type { Script } from "./script.ts";

const MAX_REQUEST_BYTES = 128 * MEGABYTE;
const REMEMBERED_THREADS = 256;

const token = randomBytes(24).toString("hex");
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

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
}

function isAuthorized(header = ""): boolean {
  return timingSafeEqual(Buffer.from(digestText(header)), Buffer.from(digestText(`Bearer ${token}`)));
}

async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  if (!isAuthorized(incoming.headers.authorization)) return refuse(response, 401, "This launch's token is required");
  if (incoming.method !== "POST" || incoming.url !== "/v1/responses") return refuse(response, 404, "No such route");
  if (!(Number(incoming.headers["content-length"]) <= MAX_REQUEST_BYTES)) {
    return refuse(response, 413, `A request must state its length, of at most ${MAX_REQUEST_BYTES / MEGABYTE} MB`);
  }

  const request = (await json(incoming)) as ModelRequest;
  const metadata = parseRecord(String(incoming.headers["x-codex-turn-metadata"]));
  const kind = metadata?.request_kind === "compaction" ? "compaction" : "turn";
  const script = scripts.get(request.prompt_cache_key ?? "");
  const action = script?.kind === kind ? script.actions.shift() : undefined;
  if (action?.delayMs) await delay(action.delayMs);
  if (action?.error !== undefined) return refuse(response, 400, action.error);
  stream(response, request, respond(request, kind === "compaction", action));
}

const api = {
  async listen(): Promise<{ baseUrl: string; key: string }> {
    const server = createServer((incoming, response) => {
      handle(incoming, response).catch((error: unknown) => {
        if (response.headersSent) response.destroy();
        else refuse(response, 400, messageOf(error));
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return { baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, key: token };
  },
  setScript: (cacheKey: string, script: Script): void => void scripts.set(cacheKey, script),
};
export type OfflineModelServer = typeof api;

serveParent(api);
