import { sum } from "../../support/basics.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { pluginLogsIn } from "../findings/plugin-logs.ts";
import { pluginTokensIn } from "../findings/request-size.ts";
import { completionsOf } from "./actions.ts";
import { costsOf, type Costs } from "./costs.ts";

/** What it costs to have an engine. */
export interface Footprint extends Pick<Costs, "engineMs" | "inputTokens" | "cachedTokens"> {
  turns: number;
  /** The most that plugins' instructions and tools added to a turn. */
  addedTokens: number;
  /** Through `llm.complete`, with their tokens in and out. */
  modelCalls: number;
  modelTokens: number;
  /** Those that a server of the plugin's own answered. What they cost there is unknown. */
  ownRequests: number;
}

export function footprintOf(conversation: Conversation): Footprint {
  const { engineMs, inputTokens, cachedTokens } = costsOf(conversation);
  const added = conversation.turns.map(pluginTokensIn).map(({ instructions, tools }) => instructions + tools);
  const completions = completionsOf(conversation);
  return {
    turns: conversation.turns.length,
    addedTokens: Math.max(0, ...added),
    engineMs: Math.round(engineMs),
    modelCalls: completions.length,
    modelTokens: sum(completions, ({ result }) => result.usage.totalTokens ?? 0),
    ownRequests: pluginLogsIn(conversation).filter(({ input }) => input.contact === "answered").length,
    inputTokens,
    cachedTokens,
  };
}
