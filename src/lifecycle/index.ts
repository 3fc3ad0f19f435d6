// The public API. Whatever is exported here has to keep working in every later release.
export type {
  AssembleParams,
  AssembleResult,
  CompactParams,
  CompactResult,
  ContextEngine,
  ContextEngineInfo,
  RuntimeContext,
} from "./engine/contract.ts";
export {
  assembleHarnessContextEngine,
  bootstrapHarnessContextEngine,
  finalizeHarnessContextEngineTurn,
  runHarnessContextEngineMaintenance,
} from "./engine/lifecycle.ts";
export type { AgentMessage } from "./engine/messages.ts";
export {
  buildHarnessContextEngineRuntimeContext,
  buildHarnessContextEngineRuntimeContextFromUsage,
} from "./engine/runtime-context.ts";
export { projectContextEngineAssemblyForCodex, type CodexContextProjection } from "./projection/text.ts";
