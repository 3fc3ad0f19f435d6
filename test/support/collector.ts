import { buffer } from "node:stream/consumers";
import { listenOnLoopback, portOf } from "../../src/lifecycle/support/loopback.ts";

/** Takes OTLP over HTTP. Protobuf leaves text as it is, so `received` can be searched. */
export async function startCollector(status = 200) {
  const requests: { url?: string; headers: Record<string, unknown>; body: string }[] = [];
  const server = await listenOnLoopback(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: String(await buffer(request)) });
    response.writeHead(status).end();
  });
  return {
    url: `http://127.0.0.1:${portOf(server)}`,
    requests,
    received: () => requests.map(({ body }) => body).join(""),
    [Symbol.dispose]: () => void server.close().closeAllConnections(),
  };
}
