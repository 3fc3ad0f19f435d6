import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import type { Endpoint } from "../../domain/requests/endpoint.ts";
import type { ModelRequest } from "../../domain/requests/responses.ts";
import { MEGABYTE } from "../../support/bytes.ts";
import { GrowingJson } from "../../support/growing-json.ts";
import { holdsToken, listenOnLoopback, newToken, portOf, refuse } from "../../support/loopback.ts";
import { parseRecord } from "../../support/values.ts";
import { eventsOf, Model, type Manner } from "./model.ts";
import { serveSocket } from "./socket.ts";

const MAX_REQUEST_BYTES = 128 * MEGABYTE;
const BASE_PATHS: Record<Manner, string> = { plain: "/v1", hosted: "/hosted/v1" };

const mannerOf = ({ url }: IncomingMessage): Manner | undefined =>
  (["plain", "hosted"] as const).find((manner) => url === `${BASE_PATHS[manner]}/responses`);

/** The offline model on loopback: over HTTP and, in its hosted manner, over WebSockets too. */
export class ModelService {
  readonly model = new Model();
  readonly sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_REQUEST_BYTES });
  readonly server: Promise<Server>;
  readonly #json = new GrowingJson("input");
  readonly #token = newToken();

  constructor() {
    this.server = listenOnLoopback((request, response) => this.#post(request, response)).then((server) =>
      server.on("upgrade", (request, socket, head) => this.#upgrade(request, socket, head)),
    );
  }

  async listen(manner: Manner): Promise<Endpoint> {
    return { baseUrl: `http://127.0.0.1:${portOf(await this.server)}${BASE_PATHS[manner]}`, key: this.#token };
  }

  #admits({ headers }: IncomingMessage): boolean {
    return holdsToken(headers.authorization, `Bearer ${this.#token}`);
  }

  async #post(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const manner = mannerOf(incoming);
    if (!this.#admits(incoming)) return refuse(response, 401, "This launch's token is required");
    if (incoming.method !== "POST" || !manner) return refuse(response, 404, "No such route");
    if (!(Number(incoming.headers["content-length"]) <= MAX_REQUEST_BYTES))
      return refuse(response, 413, `A request must state its length, of at most ${MAX_REQUEST_BYTES / MEGABYTE} MB`);

    const metadata = parseRecord(String(incoming.headers["x-codex-turn-metadata"])) ?? {};
    const answer = await this.model.answer(this.#json.parse(await text(incoming)) as ModelRequest, metadata, manner);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsOf(answer)) response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  }

  #upgrade(incoming: IncomingMessage, socket: Duplex, head: Buffer): void {
    const refusal = !this.#admits(incoming) ? "401 Unauthorized" : mannerOf(incoming) !== "hosted" && "404 Not Found";
    if (refusal) socket.on("error", () => undefined).end(`HTTP/1.1 ${refusal}\r\ncontent-length: 0\r\n\r\n`);
    else this.sockets.handleUpgrade(incoming, socket, head, (opened) => serveSocket(opened, this.model));
  }
}
