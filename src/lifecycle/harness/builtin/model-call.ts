import type { ResponseCreateParamsStreaming, ResponseStreamEvent } from "openai/resources/responses/responses";
import type { Usage } from "../../engine/contract.ts";
import type { ResponseItem } from "../codex/generated/index.ts";
import type { Endpoint } from "../model-access.ts";
import { toUsage, type ModelRequest } from "../responses.ts";

type Events = AsyncIterable<ResponseStreamEvent>;

export interface CallOptions {
  signal?: AbortSignal;
  onText?: (delta: string) => void;
}

export interface ModelReply {
  items: ResponseItem[];
  usage?: Usage;
}

/** Providers other than OpenAI seldom set the code, so the wording counts too. */
export function isOverflow(error: unknown): boolean {
  const { code, message } = Object(error) as { code?: unknown; message?: unknown };
  return code === "context_length_exceeded" || /context[ _](?:length|window)|prompt is too long/i.test(String(message));
}

/** One streaming request to a Responses endpoint. */
export async function callModel(
  endpoint: Endpoint,
  body: ModelRequest,
  { timeoutSeconds, signal, onText }: CallOptions & { timeoutSeconds: number },
): Promise<ModelReply> {
  const silence = new AbortController();
  using timer = setTimeout(() => silence.abort(), timeoutSeconds * 1000);
  const limited = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
  try {
    return await readReply(await openStream(endpoint, body, limited), (event) => {
      timer.refresh();
      if (event.type === "response.output_text.delta") onText?.(event.delta);
    });
  } catch (error) {
    throw silence.signal.aborted ? new Error(`The model sent nothing for ${timeoutSeconds} s`) : error;
  }
}

async function openStream({ baseUrl, key }: Endpoint, body: ModelRequest, signal: AbortSignal): Promise<Events> {
  // Only this runtime needs the package, which is slow to load.
  const { OpenAI } = await import("openai");
  // The client insists on a key, and would take an account's ids from the environment.
  const client = new OpenAI({
    baseURL: baseUrl,
    apiKey: key ?? "none",
    organization: null,
    project: null,
    defaultHeaders: key ? {} : { Authorization: null },
  });
  return client.responses.create({ ...body, stream: true } as ResponseCreateParamsStreaming, { signal });
}

async function readReply(events: Events, onEvent: (event: ResponseStreamEvent) => void): Promise<ModelReply> {
  const items: ResponseItem[] = [];
  for await (const event of events) {
    onEvent(event);
    if (event.type === "response.output_item.done") items.push(event.item as ResponseItem);
    if (event.type === "error") throw Object.assign(new Error(event.message), { code: event.code });
    if (event.type === "response.failed" || event.type === "response.incomplete") {
      const { error, incomplete_details: details } = event.response;
      throw Object.assign(new Error(error?.message ?? `The answer is incomplete: ${details?.reason}`), {
        code: error?.code,
      });
    }
    if (event.type !== "response.completed") continue;
    const counts = event.response.usage;
    const cached = counts?.input_tokens_details?.cached_tokens;
    return { items, usage: counts && toUsage({ input: counts.input_tokens, output: counts.output_tokens, cached }) };
  }
  throw new Error("The model's stream ended before its answer did");
}
