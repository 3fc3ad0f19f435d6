import type { ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { listenOnLoopback, portOf } from "../../src/lifecycle/support/loopback.ts";

/** Takes OTLP over HTTP. Protobuf leaves text as it is, so `received` can be searched. */
export async function startCollector(answer: (response: ServerResponse) => unknown = (response) => response.end()) {
  const requests: { url?: string; headers: Record<string, unknown>; body: string }[] = [];
  const server = await listenOnLoopback(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: String(await buffer(request)) });
    answer(response);
  });
  return {
    url: `http://127.0.0.1:${portOf(server)}`,
    requests,
    received: () => requests.map(({ body }) => body).join(""),
    [Symbol.dispose]: () => void server.close().closeAllConnections(),
  };
}
