import type { ReasoningLevel, StopReason, Usage } from "../../../domain/engine/contract.ts";
import type { HistoryItem } from "../../../domain/requests/items.ts";

/** A request to a model, in no API's terms. */
export interface ModelCall {
  model: string;
  instructions: string;
  input: HistoryItem[];
  tools?: { name: string; description: string; parameters: Record<string, unknown> }[];
  /** Present when later requests will repeat this one's start. */
  cacheKey?: string;
  serviceTier?: string;
  maxTokens?: number;
  /** For a server that sizes its window by the request. */
  contextTokens?: number;
  temperature?: number;
  reasoning?: Exclude<ReasoningLevel, "adaptive" | "ultra">;
  /** Asks for JSON, of this shape if one is given. */
  json?: { schema?: Record<string, unknown> };
}

export interface ModelReply {
  items: HistoryItem[];
  stopReason: Extract<StopReason, "stop" | "length">;
  usage?: Usage;
  /** As the server names it. */
  model?: string;
}

/** What a vendor's client is made with. `fetch` knows the rest of the endpoint, and when to give up. */
export interface Link {
  baseUrl: string;
  /** Not the key, which `fetch` adds. A client insists on one. */
  apiKey: string;
  model: string;
  fetch: typeof fetch;
}

/** One API, spoken through its vendor's client. Each is slow to load, so `open` imports it. */
export interface ModelApi<Body extends object = object, Event = unknown> {
  /** Where the key goes. By default it is a bearer token. */
  keyHeader?: string;
  /** Exactly what goes on the wire. */
  bodyOf(call: ModelCall): Body;
  /** Resolves once the server has accepted the request. */
  open(body: Body, link: Link): Promise<AsyncIterable<Event>>;
  /** Undefined if the stream ended before the answer did. */
  read(events: AsyncIterable<Event>, onText: (text: string) => void): Promise<ModelReply | undefined>;
}
