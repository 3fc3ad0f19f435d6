// The public API of turnscope-kit. Whatever is exported here, or from the SDK's stand-in, can never be removed.
export type {
  AfterTurnParams,
  AssembleParams,
  AssembleResult,
  BootstrapParams,
  BootstrapResult,
  CommitTurnParams,
  CompactParams,
  CompactResult,
  ContextEngine,
  ContextEngineInfo,
  MaintainParams,
  MaintenanceResult,
  RuntimeContext,
} from "../lifecycle/domain/engine/contract.ts";
export type { AgentMessage, ContentBlock } from "../lifecycle/domain/engine/messages.ts";
export type { PluginApi, PluginTool } from "../lifecycle/domain/engine/plugin-api.ts";
export { assistant, chat, countTokens, toolUse, user } from "./messages.ts";
export { startSession, type Finding, type SessionOptions, type Step, type TestSession } from "./session.ts";
