import { rm } from "node:fs/promises";
import { join } from "node:path";
import type {
  BootstrapParams,
  ContextEngine,
  DeltaRequest,
  LlmRequest,
  LlmResult,
  MaintenanceResult,
  PromptCache,
  RewriteRequest,
  RuntimeSettings,
  SessionTarget,
  TranscriptDelta,
  VisibleEntry,
} from "../../domain/engine/contract.ts";
import {
  runHarnessContextEngineMaintenance,
  type LifecycleLog,
  type MaintenanceParams,
} from "../../domain/engine/lifecycle.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { narrowedContext, narrowedSettings, type Caller } from "../../domain/engine/narrowed-params.ts";
import { buildHarnessContextEngineRuntimeContextFromUsage, promptTokens } from "../../domain/engine/runtime-context.ts";
import { llmRequestShape, rewriteRequestShape } from "../../domain/engine/shapes.ts";
import { deltaOf, deltaRequestShape } from "../../domain/engine/transcript-delta.ts";
import { DEFAULT_CONTEXT_WINDOW } from "../../domain/projection/limits.ts";
import { configuredWindowOf } from "../../domain/settings/providers.ts";
import { isCommandReply, isEmptyReply } from "../../domain/turn/command-messages.ts";
import type { TurnOutcome } from "../../domain/turn/outcome.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { Serial } from "../../support/async.ts";
import { mask } from "../../support/secrets.ts";
import { parseInput } from "../../support/validation.ts";
import { digestText } from "../../support/values.ts";
import type { Harness } from "../harness/harness.ts";
import { providerOf } from "../harness/model-access.ts";
import type { Mirror } from "../store/mirror.ts";
import type { SessionStore } from "../store/store.ts";
import { CompletionCall, type CompletionCaller } from "./completions.ts";

const AGENT_ID = "main";
const SESSION_KEY = "agent:main:main";

/** What every lifecycle helper takes. */
export interface LifecycleParams extends BootstrapParams, Pick<MaintenanceParams, "sessionManager"> {
  contextEngine: ContextEngine;
  tokenBudget: number;
  runMaintenance(params: MaintenanceParams): Promise<unknown>;
  warn: (message: string) => void;
  log: LifecycleLog;
}

/** Identifies an `llm.complete` call in a recording, where credentials are masked. */
export function completionKey({ model = "", systemPrompt = "", messages }: LlmRequest): string {
  return digestText(
    [model, systemPrompt, ...messages.flatMap(({ role, content }) => [role, content])]
      .map((text) => mask(text))
      .join("\0"),
  );
}

/** The session as an engine sees it: identity, budget, transcript and model. */
export class EngineHost {
  /** During a replay, what the original's `llm.complete` calls returned, by `completionKey`. */
  recordedCompletions = new Map<string, LlmResult[]>();
  readonly #store: SessionStore;
  readonly #recorder: Recorder;
  readonly #harness: () => Harness;
  readonly #background = new Serial();
  #cancellation = new AbortController();
  #promptCache?: PromptCache;
  #child?: Mirror;

  constructor(store: SessionStore, recorder: Recorder, harness: () => Harness) {
    this.#store = store;
    this.#recorder = recorder;
    this.#harness = harness;
  }

  get tokenBudget(): number {
    const { setup, state } = this.#store;
    return setup.tokenBudget ?? configuredWindowOf(setup) ?? state.contextWindow ?? DEFAULT_CONTEXT_WINDOW;
  }

  get target(): Required<Omit<SessionTarget, "threadId">> {
    const { sessionId, file } = this.#store.mirror;
    return { agentId: AGENT_ID, sessionId, sessionKey: SESSION_KEY, storePath: file };
  }

  /** As engines and hooks are told it. */
  get sessionFile(): string {
    return this.#store.policy.storage === "file" ? this.#store.mirror.file : SESSION_KEY;
  }

  get modelRef(): string {
    return `${providerOf(this.#store.setup)}/${this.#store.setup.model}`;
  }

  get dirs(): { workspaceDir: string; agentDir: string } {
    return { workspaceDir: this.#store.workspace, agentDir: join(this.#store.enginesDir, "agent") };
  }

  paramsFor(
    contextEngine: ContextEngine,
    { caller = "run", ...ids }: { caller?: Caller; threadId?: string; turnId?: string } = {},
  ): LifecycleParams {
    const { target: sessionTarget, tokenBudget, sessionFile } = this;
    const { sessionId, sessionKey } = sessionTarget;
    const { state, policy } = this.#store;
    const engineId = contextEngine.info.id;
    const threadId = "threadId" in state.binding ? state.binding.threadId : undefined;
    const runInBackground = (work: () => Promise<unknown>): void =>
      void this.#recorder.inBackground(() => this.#background.run(work));

    return {
      contextEngine,
      sessionId,
      sessionKey,
      sessionFile,
      sessionTarget,
      tokenBudget,
      ...this.#runtimeFor(caller, engineId),
      sessionManager: { rewriteTranscriptEntries: (request) => this.rewriteTranscript(request) },
      runMaintenance: (params) => {
        const isInline =
          params.reason === "bootstrap" ||
          (params.reason === "turn" && contextEngine.info.turnMaintenanceMode !== "background");
        return runHarnessContextEngineMaintenance({
          ...params,
          ...(caller === "commit" && this.#runtimeFor("after-commit", engineId)),
          runInBackground,
          abortSignal: policy.narrowsParams && isInline ? undefined : this.#cancellation.signal,
        });
      },
      warn: (message) => this.#recorder.log({ level: "warn", message }),
      log: (message, fields) =>
        this.#recorder.log({ level: "debug", message, fields: { sessionId, engineId, threadId, ...ids, ...fields } }),
    };
  }

  /** Takes in a turn's usage, so that the calls that follow are given it. */
  async noteOutcome({ lastCallUsage, contextWindow }: TurnOutcome): Promise<void> {
    if (contextWindow && contextWindow !== this.#store.state.contextWindow) await this.#store.note({ contextWindow });
    if (!lastCallUsage) return;
    this.#store.noteLater({ lastCallTokens: promptTokens(lastCallUsage) + lastCallUsage.output });
    const { cacheRead } = lastCallUsage;
    const previousCacheRead = this.#promptCache?.lastCallUsage?.cacheRead;
    const observation = { broke: cacheRead < (previousCacheRead ?? 0), previousCacheRead, cacheRead };
    this.#promptCache = { lastCallUsage, observation, lastCacheTouchAt: Date.now() };
  }

  /** The context's size after the last call, as it would be with the host's own instructions. */
  get contextTokens(): number | undefined {
    const { state, policy } = this.#store;
    return state.lastCallTokens && state.lastCallTokens + policy.extraRequestTokens;
  }

  /** After a reset or a compaction, the last call no longer describes the context. */
  async forgetUsage(): Promise<void> {
    this.#promptCache = undefined;
    await this.#store.note({ lastCallTokens: undefined });
  }

  async readTranscript(target: SessionTarget): Promise<VisibleEntry[]> {
    return (await this.#transcriptOf(target)?.visibleEntries({ whole: this.#store.policy.resetsInPlace })) ?? [];
  }

  async readTranscriptDelta(request: DeltaRequest): Promise<TranscriptDelta> {
    const limits = parseInput(deltaRequestShape, request, "readSessionTranscriptVisibleMessageDelta");
    const transcript = this.#transcriptOf(request);
    return transcript ? deltaOf(transcript.sessionId, await this.readTranscript(request), limits) : { kind: "missing" };
  }

  /** Lets an engine read a sub-agent's transcript, which is deleted afterwards. */
  lendTranscript(child: Mirror): AsyncDisposable {
    this.#child = child;
    return { [Symbol.asyncDispose]: () => ((this.#child = undefined), rm(child.file, { force: true })) };
  }

  /** The transcript as `assemble` is given it. */
  async history(): Promise<AgentMessage[]> {
    const { mirror, policy } = this.#store;
    const messages = await mirror.messages();
    if (!policy.keepsCommands) return messages;
    const isNoise = (message: AgentMessage): boolean => isCommandReply(message) || isEmptyReply(message);
    return messages.filter((message) => !message.excludeFromContext && !(policy.cleansHistory && isNoise(message)));
  }

  async rewriteTranscript(request: RewriteRequest): Promise<MaintenanceResult> {
    return this.#store.mirror.rewrite(parseInput(rewriteRequestShape, request, "rewriteTranscriptEntries"));
  }

  /** `llm.complete`. */
  async complete(asked: LlmRequest, caller: CompletionCaller = { kind: "context-engine" }): Promise<LlmResult> {
    const request = parseInput(llmRequestShape, asked, "llm.complete");
    const recorded = this.recordedCompletions.get(completionKey(request))?.shift();
    const signal = AbortSignal.any([this.#cancellation.signal, asked.signal].filter((each) => each !== undefined));
    const parties = {
      caller,
      store: this.#store,
      harness: this.#harness(),
      agentId: AGENT_ID,
      sessionKey: SESSION_KEY,
    };
    let call: CompletionCall | undefined;

    const answer = async (): Promise<LlmResult> => {
      call = new CompletionCall(request, parties);
      if (recorded) return recorded;
      signal.throwIfAborted();
      return call.run(signal);
    };
    return this.#recorder.record("llm", { ...request, replayed: recorded && true }, answer).catch((error: unknown) => {
      if (signal.aborted || !call?.failure) throw error;
      return call.failure;
    });
  }

  /** Resolves once background maintenance has ended. */
  maintained(): Promise<void> {
    return this.#background.idle();
  }

  /** Runs `work` once background maintenance has ended, and before the next job. */
  afterMaintenance(work: () => Promise<void>): Promise<void> {
    return this.#background.run(work);
  }

  /** Aborts the maintenance and model calls that are running now. */
  cancel(): void {
    this.#cancellation.abort();
    this.#cancellation = new AbortController();
  }

  #transcriptOf({ sessionId = this.#store.mirror.sessionId }: SessionTarget): Mirror | undefined {
    return [this.#store.mirror, this.#child].find((each) => each?.sessionId === sessionId);
  }

  #runtimeFor(caller: Caller, engineId: string): Pick<BootstrapParams, "runtimeContext" | "runtimeSettings"> {
    const { target: sessionTarget, tokenBudget } = this;
    const { setup, state, policy } = this.#store;
    const llm = { complete: (request: LlmRequest) => this.complete(request) };
    const runtimeSettings = this.#runtimeSettings(engineId);
    const runtimeContext = buildHarnessContextEngineRuntimeContextFromUsage({
      attempt: {
        provider: providerOf(setup),
        model: setup.model,
        agentHarnessId: this.#harness().id,
        sessionTarget,
        llm,
      },
      ...this.dirs,
      tokenBudget,
      lastCallUsage: this.#promptCache?.lastCallUsage,
      promptCache: this.#promptCache,
    });
    if (!policy.narrowsParams) return { runtimeContext, runtimeSettings };
    return {
      runtimeSettings: narrowedSettings(caller, runtimeSettings),
      runtimeContext: narrowedContext(caller, {
        ...runtimeContext,
        ...sessionTarget,
        modelId: setup.model,
        modelContextWindow: state.contextWindow ?? tokenBudget,
        contextTokenBudget: tokenBudget,
        transcriptStorage: { kind: policy.storage },
      }),
    };
  }

  #runtimeSettings(engineId: string): RuntimeSettings {
    const { setup } = this.#store;
    const harnessId = this.#harness().id;
    return {
      schemaVersion: 1,
      runtime: { host: "openclaw", mode: "normal", harnessId, runtimeId: harnessId },
      model: { requested: setup.model, resolved: setup.model, provider: providerOf(setup), family: null },
      contextEngineSelection: { selectedId: engineId, source: "configured" },
      executionHost: { id: harnessId === "codex" ? "codex-app-server" : "openclaw-embedded", label: "Turnscope" },
      limits: { promptTokenBudget: this.tokenBudget, maxOutputTokens: null },
      diagnostics: { fallbackReason: null, degradedReason: null },
    };
  }
}
