import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { ModelApiId } from "../lifecycle/domain/requests/apis.ts";

// Node's fetch announces each request on these channels. They carry all of the gateway's traffic, so only a POST to a
// model API's path is looked into, and of its headers only the id of the trace and the encoding of its answer.

export const MAX_BODY_BYTES = 64 * 1024 * 1024;
const PATHS: [RegExp, ModelApiId][] = [
  [/\/responses$/, "openai-responses"],
  [/\/chat\/completions$/, "openai-completions"],
  [/\/v1\/messages$/, "anthropic-messages"],
  [/:(?:streamG|g)enerateContent$/, "google-generative-ai"],
  [/\/api\/chat$/, "ollama"],
];

interface Message {
  request: { method: string; path: string; headers?: unknown };
  response?: { statusCode: number; headers?: unknown };
  chunk?: Uint8Array | string;
  error?: unknown;
}

export interface Sent<Origin> {
  api: ModelApiId;
  /** Google's API has it in the path. */
  model?: string;
  /** That of OpenClaw's call, from `traceparent`. */
  spanId?: string;
  origin: Origin;
  startedAt: number;
  body: Body;
  answer: Body;
  /** Absent if no answer came. */
  status?: number;
  encoding?: string;
}

interface Body {
  bytes: number;
  /** None past the limit. */
  chunks: Uint8Array[];
}

function append(body: Body | undefined, chunk: Message["chunk"] = ""): void {
  if (!body) return;
  const copy = Buffer.from(chunk);
  if ((body.bytes += copy.length) <= MAX_BODY_BYTES) body.chunks.push(copy);
  else body.chunks = [];
}

function headerIn(headers: unknown, wanted: string): string | undefined {
  const all: unknown[] = Array.isArray(headers) ? headers : [];
  const at = all.findIndex((name, index) => index % 2 === 0 && String(name).toLowerCase() === wanted);
  return at < 0 ? undefined : String(all[at + 1]);
}

interface Listener<Origin> {
  /** Is called where the request is made. */
  origin(): Origin;
  onEnded(sent: Sent<Origin>): void;
  /** What a subscriber throws would end the process. */
  quietly(work: () => void): void;
}

/** Listens without touching anything. Returns what stops that. */
export function listenToModelCalls<Origin>(listener: Listener<Origin>): () => void {
  const open = new WeakMap<object, Sent<Origin>>();
  function end({ request }: Message): void {
    const sent = open.get(request);
    if (sent && open.delete(request)) listener.onEnded(sent);
  }
  const handlers: Record<string, (message: Message) => void> = {
    create({ request }) {
      const [path = ""] = request.path.split("?");
      const [, api] = (request.method === "POST" && PATHS.find(([pattern]) => pattern.test(path))) || [];
      if (!api) return;
      const spanId = headerIn(request.headers, "traceparent")?.split("-")[2];
      const known = { api, model: /\/models\/([^/:]+):/.exec(path)?.[1], spanId, origin: listener.origin() };
      const [body, answer] = [
        { bytes: 0, chunks: [] },
        { bytes: 0, chunks: [] },
      ];
      open.set(request, { ...known, startedAt: Date.now(), body, answer });
    },
    bodyChunkSent: ({ request, chunk }) => append(open.get(request)?.body, chunk),
    bodyChunkReceived: ({ request, chunk }) => append(open.get(request)?.answer, chunk),
    headers({ request, response }) {
      const sent = open.get(request);
      if (!sent) return;
      sent.status = response?.statusCode;
      sent.encoding = headerIn(response?.headers, "content-encoding")?.toLowerCase();
    },
    trailers: end,
    // A client that has read its last event hangs up, which ends here too.
    error: end,
  };
  const subscriptions = Object.entries(handlers).map(([name, handle]) => ({
    channel: `undici:request:${name}`,
    onMessage: (message: unknown) => listener.quietly(() => handle(message as Message)),
  }));
  for (const { channel, onMessage } of subscriptions) subscribe(channel, onMessage);
  return () => subscriptions.forEach(({ channel, onMessage }) => unsubscribe(channel, onMessage));
}
