import { messageItem } from "../../../domain/projection/items.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import { jsonFormatOf, systemPromptOf, type Completion, type CompletionRequest, type HarnessHost } from "../harness.ts";
import type { ModelCall } from "./api.ts";
import { askModel, textOfReply } from "./ask.ts";

/** How servers name each hint when they refuse it. */
const HINTS = [
  ["temperature", /temperature/i],
  ["reasoning", /reasoning|think|effort/i],
] as const;

/** By address, model and hint. OpenClaw knows these from its catalog of models, and Turnscope learns them. */
const refusedHints = new Set<string>();

/** Answers `llm.complete` with one plain model call. A hint is only advice, so one that the model refuses is left out. */
export async function completeDirectly(
  host: HarnessHost,
  request: CompletionRequest,
  setup: Setup,
): Promise<Completion> {
  const { messages, maxTokens, temperature, reasoning, signal } = request;
  const call: Omit<ModelCall, "model"> = {
    instructions: systemPromptOf(request),
    input: messages.flatMap(({ role, content }) => (role === "system" ? [] : [messageItem(role, content)])),
    maxTokens: maxTokens && Math.ceil(maxTokens),
    temperature,
    reasoning: reasoning === "adaptive" ? "medium" : reasoning === "ultra" ? "max" : reasoning,
    json: jsonFormatOf(request),
  };
  const keyOf = (hint: string): string => [setup.baseUrl, setup.model, hint, hint === "reasoning" && reasoning].join();
  for (const [hint] of HINTS) if (refusedHints.has(keyOf(hint))) call[hint] = undefined;

  try {
    const reply = await askModel(host, call, { purpose: "llm", setup, signal });
    return { text: textOfReply(reply), usage: reply.usage, stopReason: reply.stopReason, responseModel: reply.model };
  } catch (error) {
    const { status, message } = error as Error & { status?: number };
    const [refused] = HINTS.find(([hint, words]) => call[hint] !== undefined && words.test(message)) ?? [];
    if (status !== 400 || !refused) throw error;
    refusedHints.add(keyOf(refused));
    return completeDirectly(host, request, setup);
  }
}
