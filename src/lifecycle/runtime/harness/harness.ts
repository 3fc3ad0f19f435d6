import type { LlmRequest, StopReason, Usage } from "../../domain/engine/contract.ts";
import type { AgentMessage, ImageBlock } from "../../domain/engine/messages.ts";
import type { KeptTail } from "../../domain/pressure.ts";
import type { Projection, ProjectionRequest } from "../../domain/projection/plan.ts";
import type { HistoryItem } from "../../domain/requests/items.ts";
import type { ScriptAction } from "../../domain/settings/script.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { Approval, Question, Verdict } from "../../domain/turn/approvals.ts";
import type { NativeCompaction, TurnOutcome } from "../../domain/turn/outcome.ts";
import type { OpenedThread, PreparedTurn } from "../../domain/turn/prepared.ts";
import type { ToolCall, ToolResult } from "../../domain/turn/tools.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { isRecord } from "../../support/values.ts";
import type { SessionStore } from "../store/store.ts";
import type { ModelAccess } from "./model-access.ts";
import type { ModelFailure } from "./model-failure.ts";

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
  /** Given what the turn has added so far, resolves with a history for this one call, or with nothing to keep the turn's. */
  beforeModelCall(pending: AgentMessage[]): Promise<HistoryItem[] | undefined>;
  /** Has the engine compact, and resolves with the turn built again, or with nothing if it did not. */
  onOverflow(): Promise<PreparedTurn | undefined>;
  onCompaction(phase: "started" | "completed"): Promise<void>;
}

export type CompletionRequest = LlmRequest & { signal: AbortSignal };

export interface Completion {
  text: string;
  stopReason: StopReason;
  usage?: Usage;
  responseModel?: string;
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
  compact(options: { signal: AbortSignal; script?: ScriptAction[]; tail?: KeptTail }): Promise<NativeCompaction>;
  /** One call to the model that `setup` names, outside the session's thread. */
  complete(request: CompletionRequest, setup: Setup): Promise<Completion>;
  close(): Promise<void>;
}

export const NOTHING_TO_COMPACT: NativeCompaction = { ok: true, compacted: false, reason: "there is no thread yet" };

export function systemPromptOf({ systemPrompt, messages }: LlmRequest): string {
  const inline = messages.filter(({ role }) => role === "system").map(({ content }) => content);
  return [systemPrompt, ...inline].filter(Boolean).join("\n\n");
}

/** Undefined unless JSON is asked for. */
export function jsonFormatOf({ responseFormat: format }: LlmRequest): { schema?: Record<string, unknown> } | undefined {
  if (!format || format.type === "text") return undefined;
  if (format.type === "json_object") return {};
  if (format.type !== "json_schema") return { schema: format };
  const { schema } = isRecord(format.json_schema) ? format.json_schema : format;
  return isRecord(schema) ? { schema } : {};
}
