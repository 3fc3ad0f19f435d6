// The public API.
export type {
  AssembleParams,
  AssembleResult,
  CompactParams,
  CompactResult,
  ContextEngine,
  ContextEngineInfo,
  RuntimeContext,
} from "../domain/engine/contract.ts";
export {
  assembleHarnessContextEngine,
  bootstrapHarnessContextEngine,
  finalizeHarnessContextEngineTurn,
  runHarnessContextEngineMaintenance,
} from "../domain/engine/lifecycle.ts";
export type { AgentMessage } from "../domain/engine/messages.ts";
export {
  buildHarnessContextEngineRuntimeContext,
  buildHarnessContextEngineRuntimeContextFromUsage,
} from "../domain/engine/runtime-context.ts";
export { projectContextEngineAssemblyForCodex, type CodexContextProjection } from "../domain/projection/text.ts";
