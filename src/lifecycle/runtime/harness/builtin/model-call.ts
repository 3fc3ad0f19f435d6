import { setTimeout as delay } from "node:timers/promises";
import type { ResponseCreateParamsStreaming, ResponseStreamEvent } from "openai/resources/responses/responses";
import type { Usage } from "../../../domain/engine/contract.ts";
import type { Endpoint } from "../../../domain/requests/endpoint.ts";
import type { HistoryItem } from "../../../domain/requests/items.ts";
import { toUsage, type ModelRequest } from "../../../domain/requests/responses.ts";
import { messageOf } from "../../../support/errors.ts";
import { isRecord } from "../../../support/values.ts";
import { describeFailure, silenceFor, type ModelFailure } from "../model-failure.ts";

const RETRY_DELAYS_MS = [500, 1000];

type Events = AsyncIterable<ResponseStreamEvent>;

export interface CallOptions {
  signal?: AbortSignal;
  onText?: (text: string) => void;
}

interface CallTerms extends CallOptions {
  timeoutSeconds: number;
  /** Where the model is, for a message that says that it failed. */
  address: string;
  onRetry(failure: ModelFailure): void;
}

export interface ModelReply {
  items: HistoryItem[];
  usage?: Usage;
}

/** Providers other than OpenAI seldom set the code, so the wording counts too. */
export function isOverflow(error: unknown): boolean {
  const { code, message } = Object(error) as { code?: unknown; message?: unknown };
  return code === "context_length_exceeded" || /context[ _](?:length|window)|prompt is too long/i.test(String(message));
}

/** One streaming request to a Responses endpoint. It is tried again only while nothing has been answered. */
export async function callModel(endpoint: Endpoint, body: ModelRequest, terms: CallTerms): Promise<ModelReply> {
  const { timeoutSeconds, address, signal, onText, onRetry } = terms;
  const silence = new AbortController();
  using timer = setTimeout(() => silence.abort(), timeoutSeconds * 1000);
  const limited = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
  const retried: ModelFailure[] = [];
  const open = (): Promise<Events> =>
    openStream(endpoint, body, limited).catch(async (error: unknown) => {
      const [failure, wait] = [failureOf(error), RETRY_DELAYS_MS[retried.length]];
      if (wait === undefined || limited.aborted || !mayPass(failure)) throw error;
      retried.push(failure);
      onRetry(failure);
      await delay(wait, undefined, { signal: limited });
      return open();
    });

  let text = "";
  try {
    return await readReply(await open(), (event) => {
      timer.refresh();
      if (event.type === "response.output_item.added") text = "";
      if (event.type === "response.output_text.delta") onText?.((text += event.delta));
    });
  } catch (error) {
    if (signal?.aborted) throw error;
    const failure = silence.signal.aborted ? silenceFor(timeoutSeconds, retried.at(-1)) : failureOf(error);
    const { code } = Object(error) as { code?: unknown };
    throw Object.assign(new Error(describeFailure(failure, { address, retries: retried.length })), { code });
  }
}

const mayPass = ({ status }: ModelFailure): boolean => !status || [408, 409, 429].includes(status) || status >= 500;

function failureOf(error: unknown): ModelFailure {
  const { status, cause } = isRecord(error) ? error : {};
  if (typeof status === "number") return { status, said: messageOf(error).replace(/^\d{3} /, "") };
  // The client wraps "connection refused" twice in words that say less.
  return cause instanceof Error ? failureOf(cause) : { said: messageOf(error) };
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
    maxRetries: 0,
    defaultHeaders: key ? {} : { Authorization: null },
  });
  return client.responses.create({ ...body, stream: true } as ResponseCreateParamsStreaming, { signal });
}

async function readReply(events: Events, onEvent: (event: ResponseStreamEvent) => void): Promise<ModelReply> {
  const items: HistoryItem[] = [];
  for await (const event of events) {
    onEvent(event);
    if (event.type === "response.output_item.done") items.push(event.item as HistoryItem);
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
