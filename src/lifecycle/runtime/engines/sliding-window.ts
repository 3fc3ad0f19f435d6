import { DURABLE_TRANSCRIPT } from "../../domain/engine/capabilities.ts";
import type { ContextEngine } from "../../domain/engine/contract.ts";
import { estimateTokens } from "../../domain/engine/estimate.ts";
import { acknowledgeCommit, startOfRecentTurns, type EngineServices } from "./services.ts";

/** Keeps the newest whole turns that fit the budget. It has no state: the transcript is all that it needs. */
export function createSlidingWindowEngine(services: EngineServices): ContextEngine {
  return {
    info: { id: "sliding-window", name: "Sliding window", transcriptSemantics: DURABLE_TRANSCRIPT },
    ingest: async () => ({ ingested: false }),
    commitTurn: (params) => acknowledgeCommit(services, params),
    async assemble({ messages, tokenBudget }) {
      const window = messages.slice(startOfRecentTurns(messages, tokenBudget));
      return { messages: window, estimatedTokens: estimateTokens(window) };
    },
    compact: () => services.delegateCompactionToRuntime(),
  };
}
