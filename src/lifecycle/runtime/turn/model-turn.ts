import { randomUUID } from "node:crypto";
import { userMessageOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { projectAsItems } from "../../domain/projection/items.ts";
import { withoutTrailingPrompt } from "../../domain/projection/text.ts";
import type { HistoryItem } from "../../domain/requests/items.ts";
import type { Approval, Verdict } from "../../domain/turn/approvals.ts";
import type { TurnOutcome } from "../../domain/turn/outcome.ts";
import type { OpenedThread, PreparedTurn } from "../../domain/turn/prepared.ts";
import { messageOf } from "../../support/errors.ts";
import type { Steer, TurnIo } from "../harness/harness.ts";
import { Chat } from "../tools/chat.ts";
import { compactForOverflow } from "./compact.ts";
import type { TurnContext } from "./context.ts";
import { assemble, reassemble } from "./engine-steps.ts";
import { TurnHooks } from "./hooks.ts";
import { buildPrompt, type PromptInput } from "./prompt.ts";
import { isEdited } from "./stepper.ts";
import { Toolbox } from "./toolbox.ts";
import type { TurnRequest } from "./turn-request.ts";

/** The part of a turn in which the runtime has control, and everything that it can ask of us meanwhile. */
export class ModelTurn {
  readonly userMessage: AgentMessage;
  readonly chat: Chat;
  readonly hooks: TurnHooks;
  readonly toolbox: Toolbox;
  readonly #context: TurnContext;
  readonly #request: TurnRequest;
  /** What is still being asked when the runtime has finished can no longer be answered. */
  readonly #ended = new AbortController();
  readonly #askingUntil: AbortSignal;
  /** As it stands after any compaction for an overflow. */
  #rebuilt?: PromptInput;
  #output?: TurnOutcome;

  constructor(context: TurnContext, request: TurnRequest) {
    const { recorder, store } = context;
    const { prompt, images = [], sentAt, heartbeat } = request;
    const turn = recorder.current;
    this.#context = context;
    this.#request = request;
    this.#askingUntil = AbortSignal.any([context.signal, this.#ended.signal]);
    this.userMessage = userMessageOf(prompt, images, sentAt);
    this.chat = new Chat(heartbeat ? "heartbeat" : store.setup.visibleReplies, (message) =>
      recorder.under(turn, () => recorder.begin("chat", message).end(undefined)),
    );
    this.hooks = new TurnHooks(context, { runId: randomUUID(), trigger: heartbeat ? "heartbeat" : "user" });
    this.toolbox = new Toolbox({
      ...context,
      chat: this.chat,
      hooks: this.hooks,
      approve: (what) => this.#approve(what),
    });
    if (images.length > 0) this.chat.add({ via: "attachment", images });
  }

  /** Never throws: a turn that fails here is still mirrored and handed to the engine. */
  async run(input: PromptInput, first: PreparedTurn): Promise<TurnOutcome & { threadId?: string }> {
    const { step, harness, mask, store } = this.#context;
    const open = (turn: PreparedTurn): Promise<OpenedThread> =>
      step("thread", { newThread: turn.projection.newThread }, () => harness.openThread(turn));
    try {
      let prepared = first;
      let thread = await open(prepared);
      if (thread.action === "unusable") {
        // What was projected for the old thread may be a bare prompt, which would leave the new one without context.
        prepared = await buildPrompt(this.#context, input);
        thread = await open(prepared);
      }
      await this.hooks.modelInput(prepared, this.userMessage, input);
      const outcome = await step("model-turn", { promptText: prepared.promptText }, () =>
        harness
          .runTurn(prepared, this.#io(input, prepared))
          .finally(() => this.#ended.abort())
          .then((ended) => this.chat.requireAnswer(ended)),
      );
      this.#output = outcome;
      if (store.policy.agentEnd !== "before-llm-output") await this.announceOutput();
      return { ...outcome, error: outcome.error && mask(outcome.error), threadId: thread.threadId };
    } catch (error) {
      return { status: "failed", error: mask(messageOf(error)), messages: [] };
    }
  }

  /** Fires `llm_output`, if the runtime got as far as the model. */
  async announceOutput(): Promise<void> {
    if (this.#output) await this.hooks.modelOutput(this.#output);
  }

  #io(input: PromptInput, { tools }: PreparedTurn): TurnIo {
    const { signal, script, plugins, operator } = this.#context;
    const { userMessage, chat, hooks } = this;
    return {
      userMessage,
      signal,
      script,
      hooks,
      onText: (text) => this.#request.onText(text),
      onImage: (image) => chat.add({ via: "media", images: [image] }),
      callTool: (call) => this.toolbox.call(call, tools),
      approve: (approval) => this.#approve(approval),
      ask: (questions) => operator.ask(questions, this.#askingUntil),
      onSteerable: (steer) => this.#acceptSteering(steer),
      onSteered: (messages) => {
        for (const message of messages) chat.addSteered(message);
        this.#request.inlet?.confirm();
      },
      onCompaction: (phase) => plugins.announceCompaction(phase, input.history),
      beforeModelCall: (pending) => this.#reassemble(this.#rebuilt ?? input, pending),
      onOverflow: () => this.#compactAndRebuild(input),
    };
  }

  async #approve(approval: Approval): Promise<Verdict> {
    const verdict = await this.#context.operator.approve(approval, this.#askingUntil);
    await this.hooks.resolved(approval, verdict);
    return verdict;
  }

  #acceptSteering(steer: Steer): void {
    const { recorder } = this.#context;
    const modelTurn = recorder.current;
    this.#request.inlet?.open(async (batch) => {
      if (this.#askingUntil.aborted) return false;
      const messages = batch.map(({ text, images, sentAt }) => userMessageOf(text, images, sentAt));
      const span = recorder.under(modelTurn, () => recorder.begin("steer", { messages }));
      const reason = await steer(messages).then(() => undefined, messageOf);
      span.end({ accepted: reason === undefined, reason });
      return reason === undefined;
    });
  }

  async #compactAndRebuild(input: PromptInput): Promise<PreparedTurn | undefined> {
    const context = this.#context;
    if (!(await compactForOverflow(context)).compacted) return undefined;
    const history = await context.engineHost.history();
    this.#rebuilt = { ...input, history, assembly: await assemble(context, { ...input, history }) };
    return buildPrompt(context, this.#rebuilt);
  }

  async #reassemble(input: PromptInput, pending: AgentMessage[]): Promise<HistoryItem[] | undefined> {
    const { engine, store } = this.#context;
    const { assembly, history, prompt } = input;
    // An engine with a store of its own would undo the user's edit.
    if (!store.policy.hasModelLoop || !engine.info.ownsCompaction || isEdited(assembly)) return undefined;
    const again = await reassemble(this.#context, { ...input, history: assembly?.messages ?? history }, pending);
    return again && projectAsItems(withoutTrailingPrompt(again.messages, prompt)).items;
  }
}
