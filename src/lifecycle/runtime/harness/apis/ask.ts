import type { ModelApiId } from "../../../domain/requests/apis.ts";
import { itemRole, itemText } from "../../../domain/requests/items.ts";
import { modelEntryOf } from "../../../domain/settings/providers.ts";
import { apiOf } from "../../../domain/settings/selection.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import type { SpanInput } from "../../../domain/spans.ts";
import { wellFormedJson } from "../../../support/values.ts";
import type { HarnessHost } from "../harness.ts";
import { addressOf } from "../model-access.ts";
import { anthropicMessages } from "./anthropic-messages.ts";
import type { ModelApi, ModelCall, ModelReply } from "./api.ts";
import { googleGenerativeAi } from "./google-generative-ai.ts";
import { callModel, type CallOptions } from "./model-call.ts";
import { ollama } from "./ollama.ts";
import { openaiCompletions } from "./openai-completions.ts";
import { openaiResponses } from "./openai-responses.ts";

const APIS: Record<ModelApiId, ModelApi> = {
  "openai-responses": openaiResponses,
  "openai-completions": openaiCompletions,
  "anthropic-messages": anthropicMessages,
  "google-generative-ai": googleGenerativeAi,
  ollama,
};

export interface Asking extends CallOptions {
  purpose: SpanInput<"request">["purpose"];
  /** Says which model, and where it is. */
  setup: Setup;
}

/** Calls a model in its own API, without Codex, and records the request as it was sent. */
export async function askModel(
  host: HarnessHost,
  call: Omit<ModelCall, "model">,
  { purpose, setup, signal, onText }: Asking,
): Promise<ModelReply> {
  const { recorder, onRetry } = host;
  const endpoint = await host.model.endpoint(setup);
  if (!endpoint) throw new Error("The built-in runtime needs an endpoint");
  const { model, serviceTier, modelTimeoutSeconds: timeoutSeconds } = setup;
  const [api, entry, address = endpoint.baseUrl] = [apiOf(setup), modelEntryOf(setup), addressOf(setup)];
  const whole = APIS[api].bodyOf({
    ...call,
    model,
    serviceTier,
    maxTokens: call.maxTokens ?? entry.maxTokens,
    contextTokens: entry.numCtx ?? entry.contextTokens,
    reasoning: entry.reasoning === false ? undefined : call.reasoning,
  });
  const body = JSON.parse(wellFormedJson(whole)) as object;
  return recorder.record(
    "request",
    { api, model, address, purpose, body },
    () =>
      endpoint.answer?.(body) ??
      callModel(APIS[api], body, { endpoint, model, address, timeoutSeconds, signal, onText, onRetry }),
  );
}

export function textOfReply({ items }: ModelReply): string {
  return items
    .filter((item) => itemRole(item) === "assistant")
    .map(itemText)
    .join("\n");
}
