import type {
  CompactResult,
  ContextEngineInfo,
  DeltaRequest,
  LlmRequest,
  LlmResult,
  MaintenanceResult,
  RewriteRequest,
  SessionTarget,
  TranscriptDelta,
  VisibleEntry,
} from "../../domain/engine/contract.ts";
import type { EngineMethod } from "../../domain/engine/methods.ts";
import type { LogEntry, SpanRef } from "../../domain/spans.ts";
import type { Registration } from "../../domain/turn/registration.ts";
import type { ToolSpec } from "../../domain/turn/tools.ts";

/** The plugin's process writes a stack here as it exits or when asked for one, since its event loop may be stuck. */
export const LAST_WORDS_FD = 4;
/** Data on this pipe asks for a stack. Its end means that Turnscope is gone. */
export const WATCHDOG_FD = 5;

/** The step on whose behalf a call is made. It comes back with whatever the call causes, however much later. */
export interface Origin {
  origin?: SpanRef;
}

export interface LoadRequest {
  id: string;
  root: string;
  entry: string;
  pluginConfig: object;
  /** The part of OpenClaw's config that a plugin reads. */
  config: object;
  dirs: { workspaceDir: string; agentDir: string };
  cacheDir: string;
  inspect: boolean;
}

export interface EngineDescription {
  info: ContextEngineInfo;
  methods: EngineMethod[];
}

/** What Turnscope can ask of a plugin's process. */
export interface PluginCalls {
  load(request: LoadRequest): Promise<Registration>;
  describeEngine(request: { engineId: string }): Promise<EngineDescription>;
  /** JSON cannot carry functions, Sets or signals, so `extras` says which ones to put back. */
  callEngine(request: {
    engineId: string;
    method: EngineMethod;
    params: object;
    extras: { rewrite: boolean; abortSignal: boolean };
  }): Promise<unknown>;
  rollBackSpawn(request: { childSessionKey: string }): Promise<void>;
  listTools(request: { context: object }): Promise<ToolSpec[]>;
  callTool(request: { context: object; id: string; name: string; arguments: unknown }): Promise<unknown>;
  runHook(request: { name: string; event: object; context: object }): Promise<unknown[]>;
  resolveApproval(request: { resolutionId: string; decision: string }): Promise<void>;
  runCommand(request: { name: string; context: object }): Promise<unknown>;
  runService(request: { id: string; phase: "start" | "stop" }): Promise<void>;
  dispose(request: object): Promise<void>;
}

export interface PluginProcessApi {
  call(request: Origin & { method: keyof PluginCalls; request: object }): Promise<unknown>;
  abortCalls(): void;
  isBusy(): boolean;
}

export interface ProviderAuth {
  apiKey: string;
  source: string;
  mode: "api-key";
}

/** What a plugin's process can ask of Turnscope. */
export interface HostApi {
  log(request: Origin & { entry: LogEntry }): void;
  complete(request: Origin & { request: LlmRequest; via: "context-engine" | "plugin" }): Promise<LlmResult>;
  resolveAuth(request: { provider: string }): ProviderAuth;
  readTranscript(request: Origin & { target: SessionTarget }): Promise<VisibleEntry[]>;
  readTranscriptDelta(request: Origin & { request: DeltaRequest }): Promise<TranscriptDelta>;
  rewriteTranscript(request: Origin & { request: RewriteRequest }): Promise<MaintenanceResult>;
  delegateCompaction(request: Origin): Promise<CompactResult>;
}

export const MAX_LOG_CHARS = 100_000;
