import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import type { HistoryItem } from "../../domain/requests/items.ts";
import type { ModelRequest } from "../../domain/requests/responses.ts";
import { Serial } from "../../support/async.ts";
import { messageOf } from "../../support/errors.ts";
import { isRecord, parseRecord } from "../../support/values.ts";
import { eventsOf, type Model, type ModelResponse } from "./model.ts";

const NO_USAGE = { input_tokens: 0, output_tokens: 0, total_tokens: 0 };

/** The Responses API on one WebSocket. It holds its last response, and a request may bring only what follows that. */
export function serveSocket(socket: WebSocket, model: Model): void {
  const frames = new Serial();
  let held: { id: string; items: HistoryItem[] } | undefined;
  const send = (event: object): void => socket.send(JSON.stringify(event));
  const refuse = (message: string, code?: string): void => {
    held = undefined;
    send({ type: "error", status: 400, error: { type: "invalid_request_error", code, message } });
  };

  async function answer(json: string): Promise<void> {
    const { type, previous_response_id: previous, generate, ...sent } = JSON.parse(json) as ModelRequest;
    // Steering a gpt-6 model interrupts its response, which here is always whole by then.
    if (type === "response.interrupt")
      return send({ type: "response.interrupt.accepted", response_id: sent.response_id });
    const earlier = previous === undefined ? [] : previous === held?.id ? held.items : undefined;
    if (!earlier) return refuse("The previous response was not found", "previous_response_not_found");

    const request = { ...sent, input: [...earlier, ...sent.input] };
    const metadata =
      isRecord(sent.client_metadata) && parseRecord(String(sent.client_metadata["x-codex-turn-metadata"]));
    const response: ModelResponse =
      generate === false
        ? { id: `resp_${randomUUID()}`, items: [], usage: NO_USAGE }
        : await model.answer(request, metadata || {}, "hosted");
    held = { id: response.id, items: [...request.input, ...response.items] };
    for (const event of eventsOf(response)) send(event);
  }

  socket.on("error", () => socket.terminate());
  socket.on("message", (frame: Buffer) => {
    frames.run(() => answer(frame.toString())).catch((error: unknown) => refuse(messageOf(error)));
  });
}
