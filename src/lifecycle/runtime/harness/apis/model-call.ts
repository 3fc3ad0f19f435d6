import { setTimeout as delay } from "node:timers/promises";
import type { Endpoint } from "../../../domain/requests/endpoint.ts";
import { isOverflow } from "../../../domain/requests/overflow.ts";
import { messageOf } from "../../../support/errors.ts";
import { MAX_RETRY_WAIT_MS, retryAfterMs } from "../../../support/retry-after.ts";
import { isRecord, parseRecord } from "../../../support/values.ts";
import { describeFailure, silenceFor, type ModelFailure } from "../model-failure.ts";
import type { ModelApi, ModelReply } from "./api.ts";

const RETRY_DELAYS_MS = [500, 1000];
/** A client adds headers from the environment, which are meant for its own vendor. Only these of its are sent. */
const CLIENT_HEADERS = ["accept", "content-type", "user-agent", "anthropic-version"];

export interface CallOptions {
  signal: AbortSignal;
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

/** One streaming request. It is tried again only while nothing has been answered. */
export async function callModel(api: ModelApi, body: object, terms: CallTerms): Promise<ModelReply> {
  const { timeoutSeconds, address, signal, onText, onRetry } = terms;
  const silence = new AbortController();
  using timer = setTimeout(() => silence.abort(), timeoutSeconds * 1000);
  const limited = AbortSignal.any([silence.signal, signal]);
  const retried: ModelFailure[] = [];
  const open = (): Promise<AsyncIterable<unknown>> =>
    openStream(api, body, terms, limited).catch(async (error: unknown) => {
      const [failure, usual] = [failureOf(error), RETRY_DELAYS_MS[retried.length]];
      const { waitMs = 0 } = failure;
      if (usual === undefined || limited.aborted || !mayPass(failure) || isOverflow(error)) throw error;
      if (waitMs > MAX_RETRY_WAIT_MS || waitMs >= timeoutSeconds * 1000) throw error;
      retried.push(failure);
      onRetry(failure);
      // A wait that the server asked for is no silence.
      if (waitMs > 0) timer.refresh();
      await delay(Math.max(usual, waitMs), undefined, { signal: limited });
      if (waitMs > 0) timer.refresh();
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
    signal.throwIfAborted();
    const failure = silence.signal.aborted ? silenceFor(timeoutSeconds, retried.at(-1)) : failureOf(error);
    const { code } = Object(error) as { code?: unknown };
    const described = new Error(describeFailure(failure, { address, retries: retried.length }));
    throw Object.assign(described, { code, status: failure.status });
  }
}

const mayPass = ({ status }: ModelFailure): boolean => !status || [408, 409, 429].includes(status) || status >= 500;

function failureOf(error: unknown): ModelFailure {
  const { status, waitMs, cause } = Object(error) as Partial<ModelFailure & Error>;
  if (typeof status === "number") return { status, waitMs, said: messageOf(error) };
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
    const url = new URL(target instanceof Request ? target.url : target);
    const headers = new Headers([...new Headers(init?.headers)].filter(([name]) => CLIENT_HEADERS.includes(name)));
    if (key) headers.set(api.keyHeader ?? "authorization", api.keyHeader ? key : `Bearer ${key}`);
    for (const [name, value] of Object.entries(own)) headers.set(name, value);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    // A redirect to another host would be given every key but the one in `authorization`.
    const redirect = Object.keys(own).length > 0 || (key && api.keyHeader) ? "manual" : "follow";
    const response = await fetch(url, { ...init, headers, signal, redirect });
    if (response.ok) return response;
    throw (refusal = await refusalOf(response));
  };
  return api.open(body, { baseUrl, apiKey: "none", model, fetch: send }).catch((error: unknown) => {
    throw refusal ?? error;
  });
}

async function refusalOf(response: Response): Promise<Error> {
  const text = (await response.text()).trim();
  const { error = text || response.statusText } = parseRecord(text) ?? {};
  const { message = text, type, code } = isRecord(error) ? error : { message: error };
  const { status, headers } = response;
  return Object.assign(new Error(String(message)), { status, code: code ?? type, waitMs: retryAfterMs(headers) });
}
