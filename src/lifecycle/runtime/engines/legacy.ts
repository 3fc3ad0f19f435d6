import { DURABLE_TRANSCRIPT } from "../../domain/engine/capabilities.ts";
import type { ContextEngine } from "../../domain/engine/contract.ts";
import { estimateTokens } from "../../domain/engine/estimate.ts";
import { acknowledgeCommit, type EngineServices } from "./services.ts";

/** Changes nothing and leaves compaction to the runtime. Its assembly is never projected. */
export function createLegacyEngine(services: EngineServices): ContextEngine {
  return {
    info: { id: "legacy", name: "Legacy", transcriptSemantics: DURABLE_TRANSCRIPT },
    ingest: async () => ({ ingested: false }),
    commitTurn: (params) => acknowledgeCommit(services, params),
    assemble: async ({ messages }) => ({ messages, estimatedTokens: estimateTokens(messages) }),
    compact: () => services.delegateCompactionToRuntime(),
  };
}
