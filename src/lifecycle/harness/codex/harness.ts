import { AsyncLocalStorage } from "node:async_hooks";
import { COMMON_CAPABILITIES } from "../../engine/capabilities.ts";
import type { LlmRequest } from "../../engine/contract.ts";
import { dataUrlOf, imagesOf, textBlock } from "../../engine/messages.ts";
import type { ScriptAction } from "../../offline-model/script.ts";
import { contentsAfter, planProjection, type Projection, type ProjectionRequest } from "../../projection/plan.ts";
import { Serial } from "../../support/async.ts";
import { messageOf } from "../../support/errors.ts";
import { digest } from "../../support/values.ts";
import {
  NOTHING_TO_COMPACT,
  type Completion,
  type Harness,
  type HarnessHost,
  type NativeCompaction,
  type OpenedThread,
  type PreparedTurn,
  type TurnIo,
  type TurnOutcome,
} from "../harness.ts";
import type { Binding, BindingState } from "./binding.ts";
import { completeOnSideThread } from "./completion.ts";
import type { FrameTap } from "./frame-router.ts";
import type { v2 } from "./generated/index.ts";
import { additionalContextFor } from "./instructions.ts";
import { launchFor } from "./launch.ts";
import type { NativeTurnEnd } from "./native-turn.ts";
import { TurnObserver } from "./observer.ts";
import type { CodexPool, Lease } from "./pool.ts";
import { LoadedThread } from "./thread.ts";
import { toDynamicTools, toolFingerprint, toToolResponse } from "./tools.ts";

export interface CodexHost extends HarnessHost {
  codexHome: string;
  pool: CodexPool;
  onFrame: FrameTap;
}

/** Runs a session's turns on the Codex app-server. */
export class CodexHarness implements Harness {
  readonly id = "codex";
  readonly capabilities = [...COMMON_CAPABILITIES, "thread-bootstrap-projection"];
  readonly #host: CodexHost;
  #lease?: Lease;
  #thread?: LoadedThread;

  constructor(host: CodexHost) {
    this.#host = host;
  }

  project(request: ProjectionRequest): Projection {
    return planProjection(request, this.#binding());
  }

  async openThread({ projection, instructions, tools }: PreparedTurn): Promise<OpenedThread> {
    const binding = this.#binding();
    if (projection.newThread === undefined && "threadId" in binding) {
      // Only now is the catalog final: `before_prompt_build` may have narrowed it.
      const sameTools = binding.toolFingerprint === toolFingerprint(tools);
      return sameTools ? this.#resume(binding) : this.#abandon(binding.threadId, "the tool catalog changed");
    }

    const lease = await this.#connect();
    await this.#thread?.release();
    const developerInstructions = instructions.find(({ source }) => source === "runtime")?.text;
    const params = { ...this.#threadParams(), developerInstructions, dynamicTools: toDynamicTools(tools) };
    this.#thread = new LoadedThread((await lease.call("thread/start", params)).thread, lease, this.#host.recorder);
    return { action: "started", threadId: this.#thread.id, reason: projection.newThread };
  }

  async runTurn({ projection, promptText, instructions, tools }: PreparedTurn, io: TurnIo): Promise<TurnOutcome> {
    const { model, recorder, store } = this.#host;
    const { setup, workspace } = store;
    const thread = this.#loadedThread();
    const { id: threadId, lease } = thread;
    const previous = this.#binding();
    const seenTags = "threadId" in previous && previous.threadId === threadId ? previous.instructionTags : [];
    const additionalContext = additionalContextFor(instructions, seenTags);
    const bind = (contents: Binding["contents"]): Promise<void> =>
      store.bind({
        threadId,
        home: this.#home(),
        toolFingerprint: toolFingerprint(tools),
        contents,
        instructionTags: Object.keys(additionalContext),
      });

    // Codex's events arrive outside this call, but what they cause belongs under it.
    const inTurn = AsyncLocalStorage.snapshot();
    const hooks = new Serial();
    const observer = new TurnObserver({
      onText: (delta) => io.onText(delta),
      onCompaction: (phase) => void hooks.run(() => inTurn(() => io.onCompaction(phase))),
    });
    await model.setScript(threadId, { kind: "turn", actions: io.script ?? [] });
    const end = await thread.run({
      observer,
      signal: io.signal,
      graceMs: setup.interruptGraceSeconds * 1000,
      onToolCall: async ({ callId: id, tool: name, arguments: args }) =>
        toToolResponse(await inTurn(() => io.callTool({ id, name, arguments: args }))),
      start: async () => {
        const { items } = projection;
        if (items.length > 0)
          await lease.call("thread/inject_items", { threadId, items } as v2.ThreadInjectItemsParams);
        const input: v2.UserInput[] = [
          { type: "text", text: promptText, text_elements: [] },
          ...imagesOf(io.userMessage).map((image) => ({ type: "image" as const, url: dataUrlOf(image) })),
        ];
        await lease.call("turn/start", { threadId, input, additionalContext, model: setup.model, cwd: workspace });
      },
    });

    const { messages, unfinishedText, usages, contextWindow } = observer;
    if (unfinishedText) messages.push({ role: "assistant", content: [textBlock(unfinishedText)] });
    // Until a turn has begun, a new thread lacks the context that was projected for it, so it is not bound before.
    if (end.turnId) await bind(contentsAfter(projection.contents, [io.userMessage, ...messages]));
    else if (projection.items.length > 0) await store.bind({ unusable: "the last turn did not start" });
    await this.#detachIfUnconfirmed(end);

    await thread.recordRequests("turn", observer, end);
    for (const [index, compaction] of (await thread.compactionsOf(observer, end)).entries()) {
      const times = observer.compactions[index];
      recorder.begin("native-compaction", { trigger: "auto" }, times?.startedAt).end(compaction, times?.completedAt);
    }
    await hooks.idle();
    return {
      status: end.status,
      error: end.error,
      turnId: end.turnId,
      messages,
      lastCallUsage: usages.at(-1),
      contextWindow,
    };
  }

  async compact({ signal, script = [] }: { signal: AbortSignal; script?: ScriptAction[] }): Promise<NativeCompaction> {
    const { model, store } = this.#host;
    const { setup } = store;
    const binding = this.#binding();
    if (!("threadId" in binding)) return NOTHING_TO_COMPACT;
    const { threadId } = binding;
    const failure = (reason?: string): NativeCompaction => ({ ok: false, compacted: false, threadId, reason });
    const opened = await this.#resume(binding);
    if (opened.action === "unusable") return failure(opened.reason);

    const thread = this.#loadedThread();
    const observer = new TurnObserver();
    const deadline = AbortSignal.timeout(setup.compactionTimeoutSeconds * 1000);
    await model.setScript(threadId, { kind: "compaction", actions: script });
    const end = await thread.run({
      start: () => thread.lease.call("thread/compact/start", { threadId }),
      observer,
      signal: AbortSignal.any([signal, deadline]),
      graceMs: setup.interruptGraceSeconds * 1000,
    });
    await this.#detachIfUnconfirmed(end);

    const [compaction] = await thread.compactionsOf(observer, end);
    if (compaction?.ok) return compaction;
    const late = deadline.aborted && `timed out after ${setup.compactionTimeoutSeconds} s`;
    const causes = [signal.aborted ? "cancelled" : late, end.error].filter(Boolean);
    return { ...compaction, ...failure(causes.join("; ") || "Codex ended the turn without compacting") };
  }

  async complete(request: LlmRequest): Promise<Completion> {
    const { recorder, store } = this.#host;
    const graceMs = store.setup.interruptGraceSeconds * 1000;
    return completeOnSideThread(request, {
      lease: await this.#connect(),
      recorder,
      thread: this.#threadParams(),
      graceMs,
    });
  }

  async close(): Promise<void> {
    await this.#thread?.release();
    await this.#lease?.release();
    this.#thread = this.#lease = undefined;
  }

  async #connect(): Promise<Lease> {
    const { store, model, codexHome, pool, onFrame } = this.#host;
    const launch = launchFor(store.setup, await model.endpoint(), codexHome);
    if (this.#lease?.serves(launch)) return this.#lease;
    const previous = this.#lease;
    const lease = (this.#lease = pool.lease(launch, onFrame));
    this.#thread = undefined;
    await previous?.release();
    return lease;
  }

  async #resume({ threadId }: Binding): Promise<OpenedThread> {
    const lease = await this.#connect();
    if (this.#thread?.id === threadId) return { action: "continued", threadId };
    try {
      const { thread } = await lease.call("thread/resume", { ...this.#threadParams(), threadId, excludeTurns: true });
      this.#thread = new LoadedThread(thread, lease, this.#host.recorder);
      return { action: "resumed", threadId };
    } catch (error) {
      if (!lease.connection.isOpen) throw error;
      return this.#abandon(threadId, `Codex could not resume the thread: ${messageOf(error)}`);
    }
  }

  async #abandon(threadId: string, reason: string): Promise<OpenedThread> {
    await this.#host.store.bind({ unusable: reason });
    return { action: "unusable", threadId, reason };
  }

  #loadedThread(): LoadedThread {
    if (!this.#thread) throw new Error("The connection to Codex was replaced before the turn began");
    return this.#thread;
  }

  /** Killing a local Codex ends its turns. A remote one may go on, and later work must not overlap with it. */
  async #detachIfUnconfirmed({ unconfirmed }: NativeTurnEnd): Promise<void> {
    if (unconfirmed && this.#host.store.setup.codexUrl) {
      await this.#host.store.bind({ unusable: "the remote thread never confirmed an interrupt" });
    }
  }

  #binding(): BindingState {
    const state = this.#host.store.state.binding;
    const moved = "threadId" in state && state.home !== this.#home();
    return moved ? { unusable: "the model provider or Codex's settings changed" } : state;
  }

  #home(): string {
    const { modelSource, codexUrl, codexCommand, codexConfig, sandbox } = this.#host.store.setup;
    return digest([modelSource, codexUrl, codexCommand, codexConfig, sandbox]);
  }

  #threadParams(): Pick<
    v2.ThreadStartParams,
    "model" | "cwd" | "personality" | "approvalPolicy" | "sandbox" | "config"
  > {
    const { model, sandbox, codexConfig: config } = this.#host.store.setup;
    return { model, cwd: this.#host.store.workspace, personality: "none", approvalPolicy: "never", sandbox, config };
  }
}
