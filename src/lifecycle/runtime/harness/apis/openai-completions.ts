import type {
  ChatCompletionChunk,
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming as Body,
  ChatCompletionMessageParam as Message,
} from "openai/resources/chat/completions";
import { countsAfter } from "../../../domain/requests/counts.ts";
import { Answer, incomplete } from "./answer.ts";
import type { ModelApi } from "./api.ts";
import { effortOf, openAiClient } from "./openai-client.ts";
import { imagesIn, textIn, turnsOf, type Part, type SpeakerTurn } from "./turns.ts";

/** These refuse `max_tokens`, and other servers know neither the field that replaces it nor the cache key. */
const OPENAI_MODEL = /^(?:gpt-\d|o\d)/;

const partOf = (part: Part): ChatCompletionContentPart =>
  "text" in part
    ? { type: "text", text: part.text }
    : { type: "image_url", image_url: { url: `data:${part.mimeType};base64,${part.data}` } };

function messagesOf({ role, results, messages, calls }: SpeakerTurn): Message[] {
  if (role === "user") {
    return [
      ...results.map(({ id, text }): Message => ({ role: "tool", tool_call_id: id, content: text })),
      ...messages.map((parts) => ({ role, content: imagesIn(parts).length > 0 ? parts.map(partOf) : textIn(parts) })),
    ];
  }
  const made = calls.map(({ id, name, json }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: json },
  }));
  return [{ role, content: textIn(messages.flat()), tool_calls: made.length > 0 ? made : undefined }];
}

export const openaiCompletions: ModelApi<Body, ChatCompletionChunk> = {
  bodyOf(call) {
    const { model, instructions, input, tools = [], maxTokens, temperature, json } = call;
    const system: Message[] = instructions ? [{ role: "system", content: instructions }] : [];
    const offered = tools.map(({ name, description, parameters }) => ({
      type: "function" as const,
      function: { name, description, parameters },
    }));
    return {
      model,
      service_tier: call.serviceTier as Body["service_tier"],
      stream: true,
      stream_options: { include_usage: true },
      tools: offered.length > 0 ? offered : undefined,
      messages: [...system, ...turnsOf(input).flatMap(messagesOf)],
      ...(OPENAI_MODEL.test(model)
        ? { max_completion_tokens: maxTokens, prompt_cache_key: call.cacheKey }
        : { max_tokens: maxTokens }),
      temperature,
      reasoning_effort: effortOf(call),
      response_format:
        json &&
        (json.schema
          ? { type: "json_schema", json_schema: { name: "answer", schema: json.schema } }
          : { type: "json_object" }),
    };
  },

  open: async (body, link) => (await openAiClient(link)).chat.completions.create(body),

  async read(chunks, onText) {
    const answer = new Answer(onText);
    for await (const chunk of chunks) {
      const { choices, model } = chunk;
      const { delta = {}, finish_reason: reason } = choices?.[0] ?? {};
      // Not OpenAI's own fields: llama.cpp uses the first, and ollama the second.
      const thought = delta as { reasoning_content?: string; reasoning?: string };
      answer.model = model || answer.model;
      answer.think(thought.reasoning_content ?? thought.reasoning);
      answer.say(delta.content ?? delta.refusal);
      for (const { index, id, function: called } of delta.tool_calls ?? []) answer.call({ id, ...called }, index);
      if (reason === "content_filter") throw incomplete(reason);
      if (reason) answer.stopReason = reason === "length" ? "length" : "stop";
      answer.usage = countsAfter("openai-completions", chunk, answer.usage);
    }
    return answer.reply;
  },
};
