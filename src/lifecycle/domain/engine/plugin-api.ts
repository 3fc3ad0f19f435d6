import type { ContextEngine, LlmRequest, LlmResult, RuntimeContext, Usage } from "./contract.ts";
import type { AgentMessage, ContentBlock } from "./messages.ts";

type Awaitable<T> = T | Promise<T>;
/** OpenClaw's whole config. */
type HostConfig = Record<string, unknown>;

export type PluginLogger = Record<"debug" | "info" | "warn" | "error", (message: string) => void>;

/** Which session a tool, a command or a hook runs in. */
export interface SessionContext {
  agentId?: string;
  sessionId?: string;
  sessionKey?: string;
  workspaceDir?: string;
}

export interface PluginTool<Arguments = never> {
  name: string;
  label?: string;
  description: string;
  /** A JSON Schema. */
  parameters: object;
  execute(
    toolCallId: string,
    given: Arguments,
    signal?: AbortSignal,
  ): Awaitable<{ content: ContentBlock[]; details?: unknown }>;
}

interface ToolEvent {
  toolName: string;
  toolCallId?: string;
  params: Record<string, unknown>;
}

type Hook<Event, Result = never> = (event: Event, context: SessionContext) => Awaitable<Result | undefined | void>;
type Addition = "systemPrompt" | "prependContext" | "appendContext" | "prependSystemContext" | "appendSystemContext";

export interface PluginHooks {
  before_prompt_build: Hook<
    { prompt: string; messages: AgentMessage[]; currentUserMessage?: string },
    Partial<Record<Addition, string>> & { toolsAllow?: string[] }
  >;
  llm_input: Hook<{ model: string; systemPrompt?: string; prompt: string; historyMessages: AgentMessage[] }>;
  llm_output: Hook<{ model: string; assistantTexts: string[]; usage?: Partial<Usage> }>;
  before_agent_finalize: Hook<
    { stopHookActive: boolean; lastAssistantMessage?: string },
    { action?: "continue" | "revise" | "finalize"; reason?: string }
  >;
  agent_end: Hook<{ messages: AgentMessage[]; success: boolean; error?: string; durationMs?: number }>;
  before_tool_call: Hook<
    ToolEvent,
    {
      params?: Record<string, unknown>;
      block?: boolean;
      blockReason?: string;
      requireApproval?: { title: string; description: string; onResolution?(decision: string): unknown };
    }
  >;
  after_tool_call: Hook<ToolEvent & { result?: unknown; error?: string }>;
  /** It must be synchronous. */
  tool_result_persist(
    event: { message: AgentMessage; toolName?: string; toolCallId?: string },
    context: SessionContext,
  ): { message?: AgentMessage } | undefined | void;
  before_compaction: Hook<{ messageCount: number; tokenCount?: number; messages?: AgentMessage[] }>;
  after_compaction: Hook<{ messageCount: number; compactedCount: number; previousSessionId?: string }>;
  before_reset: Hook<{ messages?: AgentMessage[]; reason?: string }>;
  session_start: Hook<{ sessionId: string; sessionKey?: string; resumedFrom?: string }>;
  session_end: Hook<{ sessionId: string; sessionKey?: string; messageCount: number; reason?: string }>;
  gateway_start: Hook<object>;
  gateway_stop: Hook<{ reason?: string }>;
}

interface ServiceContext {
  config: HostConfig;
  workspaceDir?: string;
  stateDir: string;
  logger: PluginLogger;
}

/** What a plugin's `register` is given, as far as both OpenClaw and Turnscope have it. */
export interface PluginApi<Config = Record<string, unknown>> {
  id: string;
  name: string;
  /** The entry file. */
  source: string;
  rootDir: string;
  registrationMode: string;
  config: HostConfig;
  /** Checked against the manifest's `configSchema`, and with its defaults. */
  pluginConfig: Config;
  logger: PluginLogger;
  runtime: { llm: { complete(request: LlmRequest): Promise<LlmResult> } };
  resolvePath(path: string): string;
  /** OpenClaw calls the factory for every turn, so an engine keeps nothing in memory that it will need again. */
  registerContextEngine(
    id: string,
    factory: (context: { config?: HostConfig; agentDir?: string; workspaceDir?: string }) => Awaitable<ContextEngine>,
  ): void;
  /** The manifest's `contracts.tools` must name it. */
  registerTool(tool: PluginTool | ((context: SessionContext) => PluginTool | PluginTool[] | null | undefined)): void;
  registerCommand(command: {
    name: string;
    description: string;
    acceptsArgs?: boolean;
    handler(context: SessionContext & { args?: string; runtimeContext?: RuntimeContext }): Awaitable<{ text: string }>;
  }): void;
  registerService(service: {
    id: string;
    start(context: ServiceContext): Awaitable<void>;
    stop?(context: ServiceContext): Awaitable<void>;
  }): void;
  on<Name extends keyof PluginHooks>(name: Name, handler: PluginHooks[Name], options?: { priority?: number }): void;
}
