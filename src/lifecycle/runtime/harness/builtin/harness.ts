import { COMMON_CAPABILITIES } from "../../../domain/engine/capabilities.ts";
import type { LlmRequest } from "../../../domain/engine/contract.ts";
import { quoteConversation } from "../../../domain/engine/messages.ts";
import { messageItem, projectAsItems } from "../../../domain/projection/items.ts";
import type { Projection, ProjectionRequest } from "../../../domain/projection/plan.ts";
import { withoutTrailingPrompt } from "../../../domain/projection/text.ts";
import { itemRole, itemText } from "../../../domain/requests/items.ts";
import type { ModelRequest } from "../../../domain/requests/responses.ts";
import type { SpanInput } from "../../../domain/spans.ts";
import type { NativeCompaction, TurnOutcome } from "../../../domain/turn/outcome.ts";
import type { OpenedThread, PreparedTurn } from "../../../domain/turn/prepared.ts";
import { wellFormedJson } from "../../../support/values.ts";
import { systemPromptOf, type Completion, type Harness, type HarnessHost, type TurnIo } from "../harness.ts";
import { addressOf } from "../model-access.ts";
import { compactTranscript } from "./compaction.ts";
import { ModelLoop } from "./loop.ts";
import { callModel, type CallOptions, type ModelReply } from "./model-call.ts";

const SYSTEM_PROMPT =
  "You are a personal assistant running inside OpenClaw, on its built-in runtime. Use a tool when it helps, and " +
  "say so when you do not know something. Your final message is delivered to the user's chat.";
const SUMMARIZE = "Summarize this conversation so that it can be continued. Keep facts and constraints exact.";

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
    const { sessionId } = this.#host.store.mirror;
    await this.#host.model.setScript(sessionId, { kind: "turn", actions: io.script ?? [] });
    return new ModelLoop(turn, io, (request) =>
      this.#call("turn", { ...request, prompt_cache_key: sessionId }, io),
    ).run();
  }

  compact({ signal }: { signal: AbortSignal }): Promise<NativeCompaction> {
    const { mirror, setup } = this.#host.store;
    const limited = AbortSignal.any([signal, AbortSignal.timeout(setup.compactionTimeoutSeconds * 1000)]);
    return compactTranscript(mirror, async (older) => {
      const input = [messageItem("user", quoteConversation(older))];
      return textOfReply(await this.#call("compaction", { instructions: SUMMARIZE, input }, { signal: limited }));
    });
  }

  async complete(request: LlmRequest): Promise<Completion> {
    const input = request.messages.flatMap(({ role, content }) =>
      role === "system" ? [] : [messageItem(role, content)],
    );
    const body = { instructions: systemPromptOf(request), input, max_output_tokens: request.maxTokens };
    const reply = await this.#call("llm", body, request);
    return { text: textOfReply(reply), usage: reply.usage };
  }

  async close(): Promise<void> {}

  async #call(
    purpose: SpanInput<"request">["purpose"],
    request: ModelRequest,
    { signal, onText }: CallOptions,
  ): Promise<ModelReply> {
    const { model, recorder, store, onRetry } = this.#host;
    const endpoint = await model.endpoint();
    if (!endpoint) throw new Error("The built-in runtime needs a Responses endpoint");
    const whole = {
      model: store.setup.model,
      service_tier: store.setup.serviceTier,
      stream: true,
      store: false,
      ...request,
    };
    const body = JSON.parse(wellFormedJson(whole)) as ModelRequest;
    const options = {
      signal,
      onText,
      timeoutSeconds: store.setup.modelTimeoutSeconds,
      address: addressOf(store.setup) ?? endpoint.baseUrl,
      onRetry,
    };
    return recorder.record("request", { api: "openai-responses", purpose, body }, () =>
      callModel(endpoint, body, options),
    );
  }
}

function textOfReply({ items }: ModelReply): string {
  return items
    .filter((item) => itemRole(item) === "assistant")
    .map(itemText)
    .join("\n");
}
