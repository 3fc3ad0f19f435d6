import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { NO_TOKENS, totalOf, type Tokens } from "../../domain/pricing.ts";
import { sum } from "../../support/basics.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { durationOf, storedBodyOf } from "../conversation/steps.ts";
import { anatomyOf } from "../requests/anatomy.ts";

/** Token figures are the provider's own. */
export interface Costs {
  /** Over every request of the conversation, its sub-agents' included. */
  inputTokens: number;
  /** The part of `inputTokens` that was a cached prefix. */
  cachedTokens: number;
  /** Each thread has its own prompt-cache key. */
  promptCacheKeys: number;
  /** The model calls of compactions and of the engine itself, which `inputTokens` leaves out. */
  compactionCalls: number;
  compactionInputTokens: number;
  /** Those of them that the engine made, through `llm.complete`. */
  engineCalls: number;
  /** Of every model call, whoever made it. `costOf` prices it. */
  spent: Tokens;
  /** Inside the engine's lifecycle calls, its waits for the model included. */
  engineMs: number;
}

export function costsOf(conversation: Conversation): Costs {
  const sent = conversation.entries.flatMap((entry) => entry.steps("request").map((span) => ({ entry, span })));
  const requests = sent.map(({ entry, span }) => {
    const { purpose } = span.input;
    const usage = span.output?.usage;
    // Some versions of Codex keep no usage of a remote compaction, which is not therefore free.
    const counted = usage || span.error || purpose !== "compaction" ? 0 : anatomyOf(entry, span)?.counted;
    return {
      purpose,
      cacheKey: storedBodyOf(span)?.prompt_cache_key,
      input: usage ? promptTokens(usage) : (counted ?? 0),
      cached: usage?.cacheRead ?? 0,
      tokens: usage ?? { ...NO_TOKENS, input: counted ?? 0 },
    };
  });
  const { own = [], others = [] } = Object.groupBy(requests, ({ purpose }) =>
    purpose === "turn" || purpose === "subagent" ? "own" : "others",
  );
  return {
    inputTokens: sum(own, ({ input }) => input),
    cachedTokens: sum(own, ({ cached }) => cached),
    promptCacheKeys: new Set(own.flatMap(({ cacheKey }) => cacheKey ?? [])).size,
    compactionCalls: others.length,
    compactionInputTokens: sum(others, ({ input }) => input),
    engineCalls: others.filter(({ purpose }) => purpose === "llm").length,
    spent: totalOf(requests.map(({ tokens }) => tokens)),
    engineMs: sum(
      conversation.entries.flatMap((entry) => entry.steps(...ENGINE_METHODS, "reassemble")),
      (span) => durationOf(span) ?? 0,
    ),
  };
}
