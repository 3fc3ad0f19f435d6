import type { LlmRequest, LlmResult } from "../../domain/engine/contract.ts";
import { describeGap } from "../../domain/engine/gaps.ts";
import { completionError, NOT_AUTHORIZED, requireModelRights } from "../../domain/settings/completion-rights.ts";
import { withModel } from "../../domain/settings/providers.ts";
import { parseModelReference } from "../../domain/settings/selection.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { messageOf } from "../../support/errors.ts";
import type { Completion, Harness } from "../harness/harness.ts";
import { providerOf } from "../harness/model-access.ts";
import type { SessionStore } from "../store/store.ts";

const ISOLATED_TIMEOUT_MS = 30_000;

/** Who calls `llm.complete`. A built-in engine is no plugin, and names no model. */
export interface CompletionCaller {
  kind: "context-engine" | "plugin";
  pluginId?: string;
}

interface Parties {
  caller: CompletionCaller;
  store: SessionStore;
  harness: Harness;
  agentId: string;
  sessionKey: string;
}

/** One call of `llm.complete`, which throws if it may not or cannot be made. */
export class CompletionCall {
  readonly #request: LlmRequest;
  readonly #parties: Parties;
  readonly #setup: Setup;

  constructor(request: LlmRequest, parties: Parties) {
    this.#request = request;
    this.#parties = parties;
    const { setup } = parties.store;
    const named = request.model?.trim();
    try {
      this.#setup = named ? withModel(setup, named) : setup;
    } catch (error) {
      // OpenClaw would have refused it first, wherever the model is.
      this.#requireRights({ ...setup, ...parseModelReference(named ?? "") });
      throw new Error(describeGap(`The model ${named}`, messageOf(error)), { cause: error });
    }
    this.#requireRights(this.#setup);
    this.#requireTerms();
  }

  async run(signal: AbortSignal): Promise<LlmResult> {
    const { execution } = this.#request;
    const deadline = execution && AbortSignal.timeout(execution.timeoutMs ?? ISOLATED_TIMEOUT_MS);
    const limited = deadline ? AbortSignal.any([signal, deadline]) : signal;
    try {
      return this.#resultOf(await this.#parties.harness.complete({ ...this.#request, signal: limited }, this.#setup));
    } catch (error) {
      if (!deadline || signal.aborted) throw error;
      throw completionError(deadline.aborted ? "LLM_COMPLETION_TIMEOUT" : "LLM_COMPLETION_FAILED", messageOf(error));
    }
  }

  /** What a plugin gets in place of the model's error, on a host that does not throw it. */
  get failure(): LlmResult | undefined {
    const { store, caller } = this.#parties;
    if (store.policy.failedCompletionThrows || this.#request.execution || !caller.pluginId) return undefined;
    return this.#resultOf({ text: "", stopReason: "error" });
  }

  #requireRights(target: Setup): void {
    const { store, caller } = this.#parties;
    const { pluginId: id } = caller;
    if (id === undefined || !store.policy.modelOverrideNeedsPermission) return;
    const rights = store.setup.plugins[id]?.llm;
    requireModelRights(this.#request, `${providerOf(target)}/${target.model}`, { id, rights });
  }

  #requireTerms(): void {
    const { agentId, requiredAuthMode, execution, messages, responseFormat } = this.#request;
    if (agentId && agentId.toLowerCase() !== this.#parties.agentId) {
      if (this.#parties.caller.kind === "plugin") throw new Error(describeGap(`The agent ${agentId}`));
      throw completionError(NOT_AUTHORIZED, "An engine's llm.complete may not name another agent than the session's");
    }
    if (execution && (messages.length > 1 || messages[0]?.role !== "user" || responseFormat || requiredAuthMode)) {
      throw completionError(
        "LLM_ISOLATED_INPUT_REJECTED",
        "An isolated completion takes one user message, and neither responseFormat nor requiredAuthMode",
      );
    }
    if (requiredAuthMode && this.#setup.modelSource !== "sign-in")
      throw completionError(NOT_AUTHORIZED, "llm.complete asked for a sign-in, and this model is reached without one");
  }

  #resultOf({ text, usage, stopReason, responseModel }: Completion): LlmResult {
    const { caller, harness, agentId, sessionKey } = this.#parties;
    const { purpose, execution } = this.#request;
    const provider = providerOf(this.#setup);
    return {
      text,
      provider,
      model: this.#setup.model,
      agentId,
      usage: {
        inputTokens: usage?.input,
        outputTokens: usage?.output,
        cacheReadTokens: usage?.cacheRead,
        cacheWriteTokens: usage?.cacheWrite,
        totalTokens: usage?.total,
      },
      ...(execution
        ? { execution: { mode: execution.mode, owner: { kind: "harness", id: harness.id } } }
        : {
            execution: { mode: "direct-provider", owner: { kind: "provider", id: provider } },
            stopReason,
            responseModel,
          }),
      audit:
        caller.kind === "plugin"
          ? { caller: { kind: caller.kind, id: caller.pluginId }, purpose }
          : { caller: { kind: caller.kind }, purpose, sessionKey },
    };
  }
}
