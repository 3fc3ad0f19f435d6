import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import { totalOf, type Tokens } from "../../domain/pricing.ts";
import { totalsOf } from "../../domain/totals.ts";
import { sum } from "../../support/basics.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { durationOf, storedBodyOf } from "../conversation/steps.ts";
import { ledgerOf } from "../ledger/ledger.ts";

/** Token figures are the provider's own. */
export interface Costs {
  /** Over every request of the conversation, its sub-agents' included. */
  inputTokens: number;
  /** The part of `inputTokens` that was a cached prefix. */
  cachedTokens: number;
  /** Each thread has its own prompt-cache key. */
  promptCacheKeys: number;
  /** The model calls of compactions and of plugins, which `inputTokens` leaves out. */
  compactionCalls: number;
  compactionInputTokens: number;
  /** Those of them that a plugin made, through `llm.complete`. */
  engineCalls: number;
  /** Of every model call, whoever made it. */
  spent: Tokens;
  /** Inside the engine's lifecycle calls, its waits for the model included. */
  engineMs: number;
}

export function costsOf(conversation: Conversation): Costs {
  const [calls, requests] = [ledgerOf(conversation), conversation.steps("request")];
  const { own = [], others = [] } = Object.groupBy(calls, ({ kind }) =>
    kind === "compaction" || kind === "utility" ? "others" : "own",
  );
  const { inputTokens, cachedTokens } = totalsOf(own);
  const ofConversation = requests.filter(({ input }) => input.purpose === "turn" || input.purpose === "subagent");
  return {
    inputTokens,
    cachedTokens,
    promptCacheKeys: new Set(ofConversation.flatMap((request) => storedBodyOf(request)?.prompt_cache_key ?? [])).size,
    compactionCalls: others.length,
    compactionInputTokens: totalsOf(others).inputTokens,
    engineCalls: requests.filter(({ input, output }) => input.purpose === "llm" && output).length,
    spent: totalOf(calls.flatMap(({ usage }) => (usage === "incomplete" ? [] : usage))),
    engineMs: sum(
      conversation.entries.flatMap((entry) => entry.steps(...ENGINE_METHODS, "reassemble")),
      (span) => durationOf(span) ?? 0,
    ),
  };
}
