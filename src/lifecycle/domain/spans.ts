import type { ErrorData } from "../support/errors.ts";
import type {
  AssembleResult,
  CompactResult,
  ContextEngineInfo,
  LlmRequest,
  LlmResult,
  Usage,
} from "./engine/contract.ts";
import type { AgentMessage } from "./engine/messages.ts";
import type { EngineMethod } from "./engine/methods.ts";
import type { PriceList } from "./pricing.ts";
import type { Projection } from "./projection/plan.ts";
import type { CapturedRequest } from "./requests/responses.ts";
import type { ScriptAction } from "./settings/script.ts";
import type { ContextSettings, TurnSetup } from "./settings/setup.ts";
import type { Approval, Question, Verdict } from "./turn/approvals.ts";
import type { ChatMessage } from "./turn/chat.ts";
import type { NativeCompaction, TurnOutcome, TurnStatus } from "./turn/outcome.ts";
import type { OpenedThread, PreparedTurn } from "./turn/prepared.ts";
import type { Registration } from "./turn/registration.ts";
import type { ToolResult, ToolSpec } from "./turn/tools.ts";
import type { ViewLink } from "./views/link.ts";

/** The error of whatever was unfinished when the process ended. */
export const STOPPED = "Turnscope stopped before this ended";

export interface TurnResult {
  status: TurnStatus;
  /** The text that the chat was sent in answer. */
  reply: string;
  /** The final text, where it was kept from the chat. */
  privateText?: string;
  heartbeat?: "silent" | "notified";
  yielded?: boolean;
  threadId?: string;
  error?: string;
}

export interface Frame {
  direction: "sent" | "received" | "stderr" | "process";
  /** A response carries the method of its request. */
  method?: string;
  /** A JSON-RPC message, or a line of text. */
  body: unknown;
  durationMs?: number;
  failed?: boolean;
}

export interface LogEntry {
  level: "debug" | "info" | "warn" | "error";
  message: string;
  /** The plugin that wrote it. */
  source?: string;
  fields?: Record<string, unknown>;
  /** What the plugin asked for, which OpenClaw has and Turnscope does not. */
  lacks?: string;
  /** How a request of the plugin's own went. Of a bare connection or a program, only that it was `opened` is known. */
  contact?: "opened" | "answered" | "failed";
  /** How many of a call's messages it changed in place, the position of the first, and whether it changed their list. */
  mutated?: { given: number; changed: number; first?: number; list: boolean };
}

/** Why `legacy` ran in an engine's place. */
export interface StandIn {
  engineId: string;
  cause: "unmarked" | "uncommitted" | "set-aside";
}

/** `forAudit` marks a step that no host would take: Turnscope took it, to see what a compaction did. */
type Marked = { forAudit?: true };

/** What the user asked for: when it was sent, and the settings that it ran under, with their secrets masked. */
type Asked = { sentAt?: number; settings?: ContextSettings; prices?: PriceList };

type Io<Input, Output = undefined> = { input: Input; output: Output };
type EngineCall = Io<object & Marked, unknown>;

/** Every kind of span, with what it holds. Recordings store these, so a change needs an upgrade of the stored ones. */
export interface SpanTypes {
  // What the user asked for. Each is the root of the spans that it caused.
  turn: Io<{ prompt: string; setup: TurnSetup; script?: ScriptAction[]; heartbeat?: boolean } & Asked, TurnResult>;
  compaction: Io<{ instructions?: string; setup: TurnSetup; delegated?: boolean } & Asked, CompactResult>;
  /** A change of settings is one too, and names the keys that it `changed`. */
  command: Io<{ text: string; plugin?: string; changed?: string[] } & Asked, { text: string }>;
  import: Io<{ file: string }, { messageCount: number; warnings: string[] }>;
  /** Something that `turnscope check` did or concluded, or a mirror's repair. The window opens at its `fault`. */
  check: Io<{ text: string }, { text: string; fault?: ViewLink }>;

  "load-plugin": Io<
    {
      id: string;
      entry: string;
      declaredTools?: string[];
      allowConversationAccess?: boolean;
      hasConfigSchema?: boolean;
      /** Its config has a setting that could switch a tool off. */
      hasSwitches?: boolean;
    },
    Registration
  >;
  /** The engine as it describes itself, noted when it is chosen and at the start of each turn and compaction. */
  engine: Io<{ standIn?: StandIn }, { info: ContextEngineInfo; methods: EngineMethod[] }>;
  /** `resets` counts the times that this file was started over in place. */
  "read-mirror": Io<{ sessionFile: string; resets?: number }, { hadSessionFile: boolean; messages: AgentMessage[] }>;
  bootstrap: EngineCall;
  maintain: EngineCall;
  tools: Io<object, ToolSpec[]>;
  assemble: Io<{ messages: AgentMessage[] } & Marked, AssembleResult>;
  /** `assemble` once more, before a model call of the built-in runtime. */
  reassemble: Io<{ messages: AgentMessage[] }, AssembleResult>;
  /** The assembly as the user changed it at a breakpoint. */
  edit: Io<object, AssembleResult>;
  project: Io<{ engineId: string; requested: string; tokenBudget: number }, Projection>;
  before_prompt_build: Io<{ prompt: string }, Omit<PreparedTurn, "projection">>;
  thread: Io<{ newThread?: string }, OpenedThread>;
  "model-turn": Io<{ promptText: string }, TurnOutcome>;
  mirror: Io<{ messages: AgentMessage[] }, { messageCount: number }>;
  commitTurn: EngineCall;
  afterTurn: EngineCall;
  ingestBatch: EngineCall;
  ingest: EngineCall;
  dispose: Io<object, void>;
  compact: Io<object, CompactResult>;
  prepareSubagentSpawn: EngineCall;
  /** Of what `prepareSubagentSpawn` prepared. */
  rollback: Io<object, unknown>;
  onSubagentEnded: EngineCall;
  "native-compaction": Io<{ trigger: "manual" | "auto"; delegated?: boolean }, NativeCompaction>;

  /** A model request. An attempt that the provider refused, or that broke off, has an error. */
  request: Io<
    CapturedRequest<object> & { purpose: "turn" | "compaction" | "llm" | "subagent"; agentThreadId?: string },
    { usage?: Usage; promptTokens?: number }
  >;
  /** The runtime is about to call the model again, after an attempt that failed. */
  retry: Io<{ reason: string }>;
  "tool-call": Io<{ id: string; name: string; arguments: unknown }, ToolResult>;
  llm: Io<LlmRequest & { replayed?: boolean }, LlmResult>;
  hook: Io<{ name: string; plugin: string; event: object }, unknown>;
  service: Io<{ id: string; plugin: string; phase: "start" | "stop" }>;
  /** A call from Codex's hook command, with what it was told to print. */
  "native-hook": Io<{ hook_event_name: string }, object>;
  /** Codex's own report on a hook. No plugin hears it. */
  "codex_app_server.hook": Io<{ phase: "started" | "completed"; eventName: string; status: string }>;
  approval: Io<Approval, Verdict>;
  question: Io<{ questions: Question[] }, { answers: Record<string, string> }>;
  steer: Io<{ messages: AgentMessage[] }, { accepted: boolean; reason?: string }>;
  chat: Io<ChatMessage>;
  log: Io<LogEntry>;
  frame: Io<Frame>;
}

export type SpanKind = keyof SpanTypes;
export type SpanInput<Kind extends SpanKind> = SpanTypes[Kind]["input"];
export type SpanOutput<Kind extends SpanKind> = SpanTypes[Kind]["output"];

/** Enough to place a child under a span, even from another process and after the span has ended. */
export interface SpanRef {
  id: number;
  rootId: number;
  /** Null between turns. */
  turn: number | null;
  /** Work that went on after the call that started it had returned. */
  background: boolean;
}

export interface SpanStart<Kind extends SpanKind = SpanKind> extends SpanRef {
  parentId: number | null;
  kind: Kind;
  /** Epoch milliseconds. */
  startedAt: number;
}

/** A span without its input and output, which can be large. */
export interface Span<Kind extends SpanKind = SpanKind> extends SpanStart<Kind> {
  endedAt: number | null;
  error: ErrorData | null;
}

/** Payloads travel as JSON text, which fixes them at the moment of recording. */
export type SpanEvent =
  | { type: "start"; span: SpanStart; input: object }
  | { type: "end"; id: number; endedAt: number; output?: unknown; error?: object };
