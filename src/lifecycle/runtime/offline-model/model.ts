import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { itemText, type HistoryItem } from "../../domain/requests/items.ts";
import type { ModelRequest } from "../../domain/requests/responses.ts";
import type { Script } from "../../domain/settings/script.ts";
import { sum } from "../../support/basics.ts";
import { sharedLength } from "../../support/growing-lists.ts";
import { countTokens } from "../../support/tokens.ts";
import { respond } from "./respond.ts";
import { seal, unsealedText } from "./sealed.ts";

const REMEMBERED_THREADS = 256;
const REMEMBERED_CHARS = 32_000_000;
const THOUGHT = "Read the conversation, find what the newest message asks for, and do that. ".repeat(8);
const ID_PREFIXES: Record<string, string> = { message: "msg", reasoning: "rs", compaction: "cmp" };

/** `hosted` behaves as OpenAI's service does: it reasons in private, and compacts on its own side. */
export type Manner = "plain" | "hosted";

/** What Codex says of a request in `x-codex-turn-metadata`. */
export type Metadata = Record<string, unknown>;

export interface ModelResponse {
  id: string;
  items: HistoryItem[];
  usage: Counts;
}

/** In the Responses API's terms. */
interface Counts {
  input_tokens: number;
  input_tokens_details?: { cached_tokens: number };
  output_tokens: number;
  output_tokens_details?: { reasoning_tokens: number };
  total_tokens: number;
}

/** A request's texts, and the tokens in each. */
interface Counted {
  parts: string[];
  tokens: number[];
}

/** Answers whole requests, however they came. */
export class Model {
  /** Both are by `prompt_cache_key`, which Codex sets to the thread's id. */
  readonly #scripts = new LRUCache<string, Script>({ max: REMEMBERED_THREADS });
  readonly #previousRequests = new LRUCache<string, Counted>({
    max: REMEMBERED_THREADS,
    maxSize: REMEMBERED_CHARS,
    sizeCalculation: ({ parts }) => sum(parts, ({ length }) => length),
  });

  setScript(cacheKey: string, script: Script): void {
    this.#scripts.set(cacheKey, script);
  }

  /** Throws what a script tells it to refuse with. */
  async answer(request: ModelRequest, metadata: Metadata, manner: Manner): Promise<ModelResponse> {
    const id = randomUUID();
    const kind = metadata.request_kind === "compaction" ? "compaction" : "turn";
    // A sub-agent has its parent's cache key.
    const script = metadata.parent_thread_id ? undefined : this.#scripts.get(request.prompt_cache_key ?? "");
    const action = script?.kind === kind ? script.actions[0] : undefined;
    const reply = respond(request, kind === "compaction", action);
    // Looking a tool up is not yet calling it.
    if (action && reply.type !== "tool_search_call") script?.actions.shift();
    if (action?.delayMs) await delay(action.delayMs);
    if (action?.error !== undefined) throw new Error(action.error);

    const items = (manner === "hosted" ? asHosted(request, reply) : [reply]).map(
      (item) => ({ ...item, id: `${ID_PREFIXES[item.type] ?? "fc"}_${id}` }) as HistoryItem,
    );
    return { id: `resp_${id}`, items, usage: this.#usageOf(request, items) };
  }

  #usageOf(
    { tools = [], instructions = "", input, prompt_cache_key: key }: ModelRequest,
    items: HistoryItem[],
  ): Counts {
    const parts = [JSON.stringify(tools), instructions, ...input.map(unsealedText)];
    const previous = this.#previousRequests.get(key ?? "") ?? { parts: [], tokens: [] };
    const cached = previous.tokens.slice(0, sharedLength(parts, previous.parts));
    const added = parts.slice(cached.length);
    const tokens = [...cached, ...added.map(countTokens)];
    if (key) this.#previousRequests.set(key, { parts: [...previous.parts.slice(0, cached.length), ...added], tokens });

    const inputTokens = sum(tokens, Number);
    const tokensOf = (some: HistoryItem[]): number => sum(some.map(unsealedText), countTokens);
    return {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: sum(cached, Number) },
      output_tokens: tokensOf(items),
      output_tokens_details: { reasoning_tokens: tokensOf(items.filter(({ type }) => type === "reasoning")) },
      total_tokens: inputTokens + tokensOf(items),
    };
  }
}

function asHosted({ input }: ModelRequest, reply: HistoryItem): HistoryItem[] {
  if (input.at(-1)?.type === "compaction_trigger")
    return [{ type: "compaction", encrypted_content: seal(itemText(reply)) }];
  return [{ type: "reasoning", summary: [], encrypted_content: seal(THOUGHT) }, reply];
}

/** A response as the Responses API streams it. */
export function* eventsOf({ id, items, usage }: ModelResponse): Generator<{ type: string; [field: string]: unknown }> {
  yield { type: "response.created", response: { id } };
  for (const item of items) {
    if (item.type === "message") {
      yield { type: "response.output_item.added", item: { ...item, content: [] } };
      for (const delta of itemText(item).match(/.{1,48}/gsu) ?? [])
        yield { type: "response.output_text.delta", item_id: item.id, delta };
    }
    yield { type: "response.output_item.done", item };
  }
  yield { type: "response.completed", response: { id, usage } };
}
