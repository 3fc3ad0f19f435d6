import type { AgentMessage } from "./messages.ts";

/** OpenClaw's ContextEngine: decides what the model sees on each turn. */
export interface ContextEngine {
  readonly info: ContextEngineInfo;
  bootstrap?(params: BootstrapParams): Promise<BootstrapResult>;
  maintain?(params: MaintainParams): Promise<MaintenanceResult>;
  ingest(params: SessionParams & { message: AgentMessage; isHeartbeat?: boolean }): Promise<{ ingested: boolean }>;
  ingestBatch?(
    params: SessionParams & { messages: AgentMessage[]; isHeartbeat?: boolean },
  ): Promise<{ ingestedCount: number }>;
  afterTurn?(params: AfterTurnParams): Promise<void>;
  commitTurn?(params: CommitTurnParams): Promise<{ status: "committed" | "duplicate" }>;
  assemble(params: AssembleParams): Promise<AssembleResult>;
  compact(params: CompactParams): Promise<CompactResult>;
  prepareSubagentSpawn?(params: SubagentSpawnParams): Promise<{ rollback(): void | Promise<void> } | undefined>;
  onSubagentEnded?(params: {
    childSessionKey: string;
    reason: "deleted" | "completed" | "swept" | "released";
  }): Promise<void>;
  dispose?(): Promise<void>;
}

export type HostOperation = "agent-run" | "manual-compact" | "subagent-spawn";

export interface ContextEngineInfo {
  id: string;
  name: string;
  version?: string;
  ownsCompaction?: boolean;
  turnMaintenanceMode?: "foreground" | "background";
  transcriptSemantics?: {
    currentTurnFence?: "before-current-turn-entry-v1";
    turnAdvancementIdempotency?: "atomic-idempotent-v1";
  };
  /** When declared, the optional host parameters that are not listed are withheld. */
  acceptedHostParams?: string[];
  hostRequirements?: Partial<Record<HostOperation, { requiredCapabilities: string[]; unsupportedMessage?: string }>>;
}

export interface SessionParams {
  sessionId: string;
  sessionKey?: string;
}

export interface SessionTarget {
  agentId?: string;
  sessionId?: string;
  sessionKey?: string;
  storePath?: string;
  threadId?: string;
}

export interface HostParams extends SessionParams {
  sessionTarget?: SessionTarget;
  runtimeSettings?: RuntimeSettings;
  runtimeContext?: RuntimeContext;
}

export interface BootstrapParams extends HostParams {
  sessionFile: string;
}

export interface BootstrapResult {
  bootstrapped: boolean;
  importedMessages?: number;
  reason?: string;
}

export interface MaintainParams extends BootstrapParams {
  abortSignal?: AbortSignal;
}

export interface MaintenanceResult {
  changed: boolean;
  bytesFreed: number;
  rewrittenEntries: number;
  reason?: string;
}

export interface AfterTurnParams extends BootstrapParams {
  /** The whole history, this turn included. */
  messages: AgentMessage[];
  prePromptMessageCount: number;
  autoCompactionSummary?: string;
  isHeartbeat?: boolean;
  tokenBudget?: number;
}

export interface TranscriptAnchor {
  agentId: string;
  sessionId: string;
  sessionKey: string;
  storePath: string;
  generation: string;
  entryId: string;
  rawSeq: number;
  effectiveParentId: string | null;
  activeMessagePosition: number;
  idempotencyKey?: string;
}

/** Where a turn starts and ends in the transcript. */
export interface TurnAnchors {
  admission: TranscriptAnchor & { logicalTurnId: string; role: "user" };
  terminal: TranscriptAnchor;
}

export interface CommitTurnParams extends HostParams, TurnAnchors {
  advancementKey: string;
  /** This turn's messages only. */
  messages: AgentMessage[];
  isHeartbeat?: boolean;
}

export interface AssembleParams extends HostParams {
  /** The history, without the new prompt. */
  messages: AgentMessage[];
  prompt?: string;
  tokenBudget?: number;
  availableTools?: Set<string>;
  citationsMode?: string;
  model?: string;
}

export interface AssembleResult {
  messages: AgentMessage[];
  estimatedTokens: number;
  systemPromptAddition?: string;
  promptAuthority?: "assembled" | "preassembly_may_overflow";
  contextProjection?: { mode: "per_turn" | "thread_bootstrap"; epoch?: string; fingerprint?: string };
}

export interface CompactParams extends HostParams {
  agentId?: string;
  sessionFile?: string;
  tokenBudget?: number;
  force?: boolean;
  currentTokenCount?: number;
  compactionTarget?: "budget" | "threshold";
  customInstructions?: string;
  abortSignal?: AbortSignal;
}

export interface CompactResult {
  ok: boolean;
  compacted: boolean;
  reason?: string;
  result?: {
    tokensBefore: number;
    tokensAfter?: number;
    summary?: string;
    firstKeptEntryId?: string;
    details?: unknown;
    sessionId?: string;
    sessionTarget?: SessionTarget;
    sessionFile?: string;
  };
}

export interface SubagentSpawnParams {
  parentSessionKey: string;
  childSessionKey: string;
  contextMode?: string;
  parentSessionId?: string;
  parentSessionFile?: string;
  childSessionId?: string;
  childSessionFile?: string;
  ttlMs?: number;
}

/** `input` counts only the tokens that were not read from or written to the cache. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** The part of `cacheWrite` that is kept for an hour, at a higher price. */
  cacheWrite1h?: number;
  total: number;
}

export interface PromptCache {
  retention?: string;
  lastCallUsage?: Usage;
  observation?: { broke: boolean; previousCacheRead?: number; cacheRead?: number };
  lastCacheTouchAt?: number;
  expiresAt?: number;
}

export type ReasoningLevel = "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "adaptive" | "max" | "ultra";
export type StopReason = "stop" | "length" | "error";

export interface LlmRequest {
  messages: { role: "system" | "user" | "assistant"; content: string }[];
  systemPrompt?: string;
  model?: string;
  maxTokens?: number;
  temperature?: number;
  reasoning?: ReasoningLevel;
  /** A JSON Schema, or a `response_format` as OpenAI's APIs take it. */
  responseFormat?: Record<string, unknown>;
  agentId?: string;
  requiredAuthMode?: "oauth";
  execution?: { mode: "isolated-agent-runtime"; timeoutMs?: number };
  purpose?: string;
  signal?: AbortSignal;
}

export interface LlmResult {
  text: string;
  provider: string;
  model: string;
  agentId: string;
  stopReason?: StopReason;
  /** As the server names it. */
  responseModel?: string;
  usage: {
    /** Those that were not read from or written to the cache. */
    inputTokens?: number;
    outputTokens?: number;
    cacheReadTokens?: number;
    cacheWriteTokens?: number;
    totalTokens?: number;
  };
  execution: { mode: string; owner?: { kind: string; id: string } };
  audit: { caller: { kind: string; id?: string }; purpose?: string; sessionKey?: string };
}

export interface RewriteRequest {
  replacements: { entryId: string; message: AgentMessage }[];
  allowedRewriteSuffixEntryIds?: string[];
}

export interface RuntimeContext {
  cwd?: string;
  workspaceDir?: string;
  agentDir?: string;
  provider?: string;
  model?: string;
  agentHarnessId?: string;
  tokenBudget?: number;
  currentTokenCount?: number;
  allowDeferredCompactionExecution?: boolean;
  sessionTarget?: SessionTarget;
  promptCache?: PromptCache;
  /** OpenClaw gives these to some calls only. */
  agentId?: string;
  sessionId?: string;
  sessionKey?: string;
  modelId?: string;
  modelContextWindow?: number;
  contextTokenBudget?: number;
  transcriptStorage?: { kind: string };
  llm?: { complete(request: LlmRequest): Promise<LlmResult> };
  rewriteTranscriptEntries?: (request: RewriteRequest) => Promise<MaintenanceResult>;
}

export interface RuntimeSettings {
  schemaVersion: 1;
  runtime: { host: string; mode: string; harnessId: string | null; runtimeId: string | null };
  model: { requested: string | null; resolved: string | null; provider: string | null; family: string | null };
  contextEngineSelection: { selectedId: string | null; source: string };
  executionHost: { id: string | null; label: string | null };
  limits: { promptTokenBudget: number | null; maxOutputTokens: number | null };
  diagnostics: { fallbackReason: string | null; degradedReason: string | null };
}

/** A message as the SDK's transcript reader returns it. */
export interface VisibleEntry {
  entryId: string;
  parentId: string | null;
  seq: number;
  message: AgentMessage;
  role: string;
  createdAt: string;
}

export interface DeltaRequest extends SessionTarget {
  cursor?: string;
  maxMessages?: number;
  maxBytes?: number;
}

export type ResetReason =
  | "invalid_cursor"
  | "scope_mismatch"
  | "generation_mismatch"
  | "anchor_missing"
  | "anchor_moved";

export type TranscriptDelta =
  | { kind: "missing" }
  | { kind: "reset"; cursor: string; reason: ResetReason }
  | {
      kind: "page";
      cursor: string;
      entries: VisibleEntry[];
      hasMore: boolean;
      serializedBytes: number;
      /** The size of the next message, when it alone is over `maxBytes`. */
      requiredBytes?: number;
    };
