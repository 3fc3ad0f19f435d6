import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "./errors.ts";
import { digestText } from "./values.ts";

export const newToken = (): string => randomBytes(24).toString("hex");

export function holdsToken(given: string | undefined, token: string): boolean {
  return timingSafeEqual(Buffer.from(digestText(given ?? "")), Buffer.from(digestText(token)));
}

export function refuse(response: ServerResponse, status: number, message: string, code?: string): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message, code } }));
}

/** An HTTP server on a free port that only this machine can reach. A request that `handle` throws on is refused. */
export async function listenOnLoopback(
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<Server> {
  // Importing it would also load Node's whole fetch client at every start.
  const server = process.getBuiltinModule("node:http").createServer((request, response) => {
    handle(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else refuse(response, 400, messageOf(error));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

export const portOf = (server: Server): number => (server.address() as AddressInfo).port;
