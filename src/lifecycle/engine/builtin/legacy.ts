import { DURABLE_TRANSCRIPT } from "../capabilities.ts";
import type { ContextEngine } from "../contract.ts";
import { estimateTokens, type EngineServices } from "./services.ts";

/** Changes nothing and leaves compaction to the runtime. Its assembly is never projected. */
export function createLegacyEngine(services: EngineServices): ContextEngine {
  return {
    info: { id: "legacy", name: "Legacy", transcriptSemantics: DURABLE_TRANSCRIPT },
    ingest: async () => ({ ingested: false }),
    commitTurn: async () => ({ status: "committed" }),
    assemble: async ({ messages }) => ({ messages, estimatedTokens: estimateTokens(messages) }),
    compact: () => services.delegateCompactionToRuntime(),
  };
}
