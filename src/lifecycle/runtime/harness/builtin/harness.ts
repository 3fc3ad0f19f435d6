import { COMMON_CAPABILITIES } from "../../../domain/engine/capabilities.ts";
import { quoteConversation } from "../../../domain/engine/messages.ts";
import type { KeptTail } from "../../../domain/pressure.ts";
import { messageItem, projectAsItems } from "../../../domain/projection/items.ts";
import type { Projection, ProjectionRequest } from "../../../domain/projection/plan.ts";
import { withoutTrailingPrompt } from "../../../domain/projection/text.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import type { NativeCompaction, TurnOutcome } from "../../../domain/turn/outcome.ts";
import type { OpenedThread, PreparedTurn } from "../../../domain/turn/prepared.ts";
import { withDeadline } from "../../../support/async.ts";
import { incomplete } from "../apis/answer.ts";
import { askModel, textOfReply } from "../apis/ask.ts";
import { completeDirectly } from "../apis/completion.ts";
import type { Completion, CompletionRequest, Harness, HarnessHost, TurnIo } from "../harness.ts";
import { compactTranscript, SUMMARIZE } from "./compaction.ts";
import { ModelLoop } from "./loop.ts";

const SYSTEM_PROMPT =
  "You are a personal assistant running inside OpenClaw, on its built-in runtime. Use a tool when it helps, and " +
  "say so when you do not know something. Your final message is delivered to the user's chat.";

/** The `openclaw` runtime: it keeps no thread, so the model gets exactly what the engine assembled. */
export class BuiltinHarness implements Harness {
  readonly id = "openclaw";
  readonly capabilities = COMMON_CAPABILITIES;
  readonly instructions = SYSTEM_PROMPT;
  readonly #host: HarnessHost;

  constructor(host: HarnessHost) {
    this.#host = host;
  }

  project({ assembly, history, prompt }: ProjectionRequest): Projection {
    const context = projectAsItems(assembly ? withoutTrailingPrompt(assembly.messages, prompt) : history);
    return { mode: "structured", promptText: prompt, ...context, contents: { mode: "conversation" } };
  }

  async openThread(): Promise<OpenedThread> {
    await this.#host.store.bind({ unusable: "turns ran on the built-in runtime" });
    return { action: "none", reason: "the built-in runtime keeps no thread" };
  }

  async runTurn(turn: PreparedTurn, io: TurnIo): Promise<TurnOutcome> {
    const { mirror, setup } = this.#host.store;
    const { sessionId: cacheKey } = mirror;
    const { signal, onText } = io;
    await this.#host.model.setScript(cacheKey, { kind: "turn", actions: io.script ?? [] });
    return new ModelLoop(turn, io, (call) =>
      askModel(this.#host, { ...call, cacheKey }, { purpose: "turn", setup, signal, onText }),
    ).run();
  }

  compact({ signal, tail }: { signal: AbortSignal; tail?: KeptTail }): Promise<NativeCompaction> {
    const { mirror, setup } = this.#host.store;
    const limited = withDeadline(setup.compactionTimeoutSeconds, signal);
    return compactTranscript(mirror, tail, async (older) => {
      const call = { instructions: SUMMARIZE, input: [messageItem("user", quoteConversation(older))] };
      const reply = await askModel(this.#host, call, { purpose: "compaction", setup, signal: limited });
      if (reply.stopReason === "length") throw incomplete("the summary reached the model's output limit");
      return textOfReply(reply);
    });
  }

  complete(request: CompletionRequest, setup: Setup): Promise<Completion> {
    return completeDirectly(this.#host, request, setup);
  }

  async close(): Promise<void> {}
}
