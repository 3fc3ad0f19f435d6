import type { LlmRequest, Usage } from "../../domain/engine/contract.ts";
import type { AgentMessage, ContentBlock, ImageBlock } from "../../domain/engine/messages.ts";
import type { Projection, ProjectionRequest } from "../../domain/projection/plan.ts";
import type { ScriptAction } from "../../domain/settings/script.ts";
import type { Approval, Question, Verdict } from "../../domain/turn/approvals.ts";
import type { Recorder } from "../../recording/recorder.ts";
import type { SessionStore } from "../store/store.ts";
import type { ResponseItem } from "./codex/generated/index.ts";
import type { ModelAccess } from "./model-access.ts";
import type { ModelFailure } from "./model-failure.ts";

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: unknown;
  /** Listed to the model outright. Codex hides any other behind its tool search. */
  catalogMode?: "direct-only";
}

export interface ToolCall {
  id: string;
  name: string;
  arguments: unknown;
}

export interface ToolResult {
  content: ContentBlock[];
  isError: boolean;
  /** The turn ends here, without another model call. */
  yields?: boolean;
}

export interface InstructionPart {
  source:
    | "runtime"
    | "delivery"
    | "profile"
    | "skills"
    | "memory"
    | "heartbeat"
    | "engine"
    | "hook-prepend"
    | "hook-replace"
    | "hook-append";
  text: string;
}

/** A turn as it stands after projection and `before_prompt_build`. */
export interface PreparedTurn {
  projection: Projection;
  promptText: string;
  instructions: InstructionPart[];
  tools: ToolSpec[];
}

export interface OpenedThread {
  /** `unusable`: the bound thread cannot serve after all, and the turn must be projected again for a new one. */
  action: "started" | "resumed" | "continued" | "unusable" | "none";
  threadId?: string;
  reason?: string;
  codexVersion?: string;
}

/** What the plugins' `before_tool_call` hooks made of a call. */
export interface ToolPolicy {
  blockReason?: string;
  /** In place of the model's. */
  arguments?: unknown;
  approval?: Approval;
}

/** How a harness reaches the plugins' hooks around the tools that it runs itself, and before it ends a turn. */
export interface NativeHooks {
  beforeTool(call: ToolCall): Promise<ToolPolicy>;
  /** Only the first report of a call counts. */
  afterTool(call: ToolCall, outcome: { result?: unknown; error?: string }): Promise<void>;
  /** Resolves with what the model must revise, or with nothing when the reply stands. */
  beforeFinalize(reply: string): Promise<string | undefined>;
}

/** Adds messages to the running turn. Rejects when the runtime refuses them. */
export type Steer = (messages: AgentMessage[]) => Promise<void>;

export interface TurnIo {
  /** The user's own words, as the mirror will hold them. */
  userMessage: AgentMessage;
  signal: AbortSignal;
  script?: ScriptAction[];
  /** The message that is streaming in, as far as it has come. */
  onText(text: string): void;
  onImage(image: ImageBlock): void;
  callTool(call: ToolCall): Promise<ToolResult>;
  hooks: NativeHooks;
  approve(approval: Approval): Promise<Verdict>;
  /** Resolves with the answers by question id. One that is missing went unanswered. */
  ask(questions: Question[]): Promise<Record<string, string>>;
  onSteerable(steer: Steer): void;
  /** The model has been given one batch of steered messages. */
  onSteered(messages: AgentMessage[]): void;
  /** Has the engine compact, and resolves with the turn built again, or with nothing if it did not. */
  onOverflow(): Promise<PreparedTurn | undefined>;
  onCompaction(phase: "started" | "completed"): Promise<void>;
}

export type TurnStatus = "completed" | "failed" | "interrupted";

export interface TurnOutcome {
  status: TurnStatus;
  error?: string;
  turnId?: string;
  /** What followed the user's message: tool calls, their results and the reply. */
  messages: AgentMessage[];
  lastCallUsage?: Usage;
  yielded?: boolean;
  replayed?: boolean;
  contextWindow?: number;
}

/** The runtime's history on either side of a compaction. */
export interface HistoryChange {
  before: ResponseItem[];
  after: ResponseItem[];
  /** Null when the provider encrypted it. */
  summary: string | null;
}

export interface NativeCompaction {
  ok: boolean;
  compacted: boolean;
  reason?: string;
  threadId?: string;
  details?: { backend: string; ownsCompaction: boolean };
  /** Absent when the history cannot be read, as on a remote app-server. */
  change?: HistoryChange;
}

export interface Completion {
  text: string;
  usage?: Usage;
}

export interface HarnessHost {
  store: SessionStore;
  model: ModelAccess;
  recorder: Recorder;
  /** The model is about to be called again. */
  onRetry(failure: ModelFailure): void;
}

/** What runs the model loop: the Codex app-server, or the built-in loop. */
export interface Harness {
  readonly id: "codex" | "openclaw";
  readonly capabilities: string[];
  /** What the runtime tells the model about itself. */
  readonly instructions: string;
  project(request: ProjectionRequest): Projection;
  openThread(turn: PreparedTurn): Promise<OpenedThread>;
  runTurn(turn: PreparedTurn, io: TurnIo): Promise<TurnOutcome>;
  compact(options: { signal: AbortSignal; script?: ScriptAction[] }): Promise<NativeCompaction>;
  /** One model call, outside the session's thread. */
  complete(request: LlmRequest): Promise<Completion>;
  close(): Promise<void>;
}

export const NOTHING_TO_COMPACT: NativeCompaction = { ok: true, compacted: false, reason: "there is no thread yet" };

export function systemPromptOf({ systemPrompt, messages }: LlmRequest): string {
  const inline = messages.filter(({ role }) => role === "system").map(({ content }) => content);
  return [systemPrompt, ...inline].filter(Boolean).join("\n\n");
}
