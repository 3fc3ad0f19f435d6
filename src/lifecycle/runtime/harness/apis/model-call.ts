import { setTimeout as delay } from "node:timers/promises";
import type { Endpoint } from "../../../domain/requests/endpoint.ts";
import { messageOf } from "../../../support/errors.ts";
import { isRecord, parseRecord } from "../../../support/values.ts";
import { describeFailure, silenceFor, type ModelFailure } from "../model-failure.ts";
import type { ModelApi, ModelReply } from "./api.ts";

const RETRY_DELAYS_MS = [500, 1000];
const KEY_HEADERS = ["authorization", "x-api-key", "x-goog-api-key"];
const OVERFLOW = /context[ _](?:length|window|size)|prompt is too long|input token count.*exceeds/i;

export interface CallOptions {
  signal?: AbortSignal;
  onText?: (text: string) => void;
}

interface CallTerms extends CallOptions {
  endpoint: Endpoint;
  model: string;
  timeoutSeconds: number;
  /** Where the model is, for a message that says that it failed. */
  address: string;
  onRetry(failure: ModelFailure): void;
}

/** Providers other than OpenAI seldom set the code, so the wording counts too. */
export function isOverflow(error: unknown): boolean {
  const { code, message } = Object(error) as { code?: unknown; message?: unknown };
  return code === "context_length_exceeded" || OVERFLOW.test(String(message));
}

/** One streaming request. It is tried again only while nothing has been answered. */
export async function callModel(api: ModelApi, body: object, terms: CallTerms): Promise<ModelReply> {
  const { timeoutSeconds, address, signal, onText, onRetry } = terms;
  const silence = new AbortController();
  using timer = setTimeout(() => silence.abort(), timeoutSeconds * 1000);
  const limited = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
  const retried: ModelFailure[] = [];
  const open = (): Promise<AsyncIterable<unknown>> =>
    openStream(api, body, terms, limited).catch(async (error: unknown) => {
      const [failure, wait] = [failureOf(error), RETRY_DELAYS_MS[retried.length]];
      if (wait === undefined || limited.aborted || !mayPass(failure)) throw error;
      retried.push(failure);
      onRetry(failure);
      await delay(wait, undefined, { signal: limited });
      return open();
    });
  async function* heard(): AsyncIterable<unknown> {
    for await (const event of await open()) {
      timer.refresh();
      yield event;
    }
  }

  try {
    const reply = await api.read(heard(), (text) => onText?.(text));
    if (!reply) throw new Error("The model's stream ended before its answer did");
    return reply;
  } catch (error) {
    signal?.throwIfAborted();
    const failure = silence.signal.aborted ? silenceFor(timeoutSeconds, retried.at(-1)) : failureOf(error);
    const { code } = Object(error) as { code?: unknown };
    const described = new Error(describeFailure(failure, { address, retries: retried.length }));
    throw Object.assign(described, { code, status: failure.status });
  }
}

const mayPass = ({ status }: ModelFailure): boolean => !status || [408, 409, 429].includes(status) || status >= 500;

function failureOf(error: unknown): ModelFailure {
  const { status, cause } = isRecord(error) ? error : {};
  if (typeof status === "number") return { status, said: messageOf(error) };
  // A client wraps "connection refused" twice in words that say less.
  return cause instanceof Error ? failureOf(cause) : { said: messageOf(error) };
}

/** The clients each wrap a refusal in their own way, and one prints it, so none of them gets to see one. */
async function openStream(
  api: ModelApi,
  body: object,
  { endpoint, model }: CallTerms,
  signal: AbortSignal,
): Promise<AsyncIterable<unknown>> {
  const { baseUrl, key, query = {}, headers: own = {} } = endpoint;
  let refusal: Error | undefined;
  const send: typeof fetch = async (target, init) => {
    const [url, headers] = [new URL(target instanceof Request ? target.url : target), new Headers(init?.headers)];
    // A client insists on a key, or looks for one of its own.
    if (!key) for (const name of KEY_HEADERS) headers.delete(name);
    for (const [name, value] of Object.entries(own)) headers.set(name, value);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    // A redirect to another host would be given every key but the one in `authorization`.
    const redirect = [...headers.keys()].some((name) => name in own || name.endsWith("key")) ? "manual" : "follow";
    const response = await fetch(url, { ...init, headers, signal, redirect });
    if (response.ok) return response;
    throw (refusal = await refusalOf(response));
  };
  return api.open(body, { baseUrl, apiKey: key ?? "none", model, fetch: send }).catch((error: unknown) => {
    throw refusal ?? error;
  });
}

async function refusalOf(response: Response): Promise<Error> {
  const text = (await response.text()).trim();
  const { error = text || response.statusText } = parseRecord(text) ?? {};
  const { message = text, code } = isRecord(error) ? error : { message: error };
  return Object.assign(new Error(String(message)), { status: response.status, code });
}
