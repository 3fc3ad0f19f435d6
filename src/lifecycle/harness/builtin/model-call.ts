import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Usage } from "../../engine/contract.ts";
import { head } from "../../support/basics.ts";
import { messageOf } from "../../support/errors.ts";
import type { ResponseItem } from "../codex/generated/index.ts";
import type { Endpoint } from "../model-access.ts";
import { toUsage, type ModelRequest } from "../responses.ts";

const ERROR_BODY_CHARS = 500;

interface StreamEvent {
  type: string;
  delta?: string;
  item?: ResponseItem;
  message?: string;
  response?: {
    error?: { message: string };
    usage?: { input_tokens: number; output_tokens: number; input_tokens_details?: { cached_tokens?: number } };
  };
}

export interface ModelReply {
  items: ResponseItem[];
  usage?: Usage;
}

/** One streaming request to a Responses endpoint. */
export async function callModel(
  { baseUrl, key }: Endpoint,
  body: ModelRequest,
  { signal, onText }: { signal?: AbortSignal; onText?: (delta: string) => void },
): Promise<ModelReply> {
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const response = await fetch(`${baseUrl}/responses`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    signal,
  }).catch((error: Error) => {
    throw new Error(`${baseUrl} could not be reached: ${messageOf(error.cause ?? error)}`, { cause: error });
  });
  if (!response.ok || !response.body) {
    throw new Error(`The model answered ${response.status}: ${head(await response.text(), ERROR_BODY_CHARS)}`);
  }

  const items: ResponseItem[] = [];
  for await (const { data } of response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())) {
    const event = JSON.parse(data) as StreamEvent;
    if (event.type === "response.output_text.delta") onText?.(event.delta ?? "");
    if (event.type === "response.output_item.done" && event.item) items.push(event.item);
    if (["response.failed", "response.incomplete", "error"].includes(event.type)) {
      throw new Error(event.response?.error?.message ?? event.message ?? `The model's answer ended with ${event.type}`);
    }
    if (event.type !== "response.completed") continue;
    const counts = event.response?.usage;
    const cached = counts?.input_tokens_details?.cached_tokens;
    return { items, usage: counts && toUsage({ input: counts.input_tokens, output: counts.output_tokens, cached }) };
  }
  throw new Error("The model's stream ended before its answer did");
}
