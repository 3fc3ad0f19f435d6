import type {
  Base64ImageSource,
  ImageBlockParam,
  MessageCreateParamsStreaming as Body,
  RawMessageStreamEvent,
  TextBlockParam,
  ToolResultBlockParam,
  ToolUseBlockParam,
} from "@anthropic-ai/sdk/resources/messages";
import { countsAfter } from "../../../domain/requests/counts.ts";
import { Answer, incomplete } from "./answer.ts";
import type { ModelApi } from "./api.ts";
import { turnsOf, type Part, type SpeakerTurn } from "./turns.ts";

/** The API needs a limit. */
const DEFAULT_MAX_TOKENS = 8192;

type Block = TextBlockParam | ImageBlockParam | ToolUseBlockParam | ToolResultBlockParam;

function blockOf(part: Part): Block {
  if ("text" in part) return { type: "text", text: part.text };
  const mediaType = part.mimeType as Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type: mediaType, data: part.data } };
}

const blocksOf = ({ results, messages, calls }: SpeakerTurn): Block[] => [
  ...results.map(({ id, text }): Block => ({
    type: "tool_result",
    tool_use_id: id,
    content: text ? [{ type: "text", text }] : undefined,
  })),
  ...messages.flat().map(blockOf),
  ...calls.map(({ id, name, args }): Block => ({ type: "tool_use", id, name, input: args })),
];

export const anthropicMessages: ModelApi<Body, RawMessageStreamEvent> = {
  // Many servers of this API know only this header, and not the bearer token that its client would send.
  keyHeader: "x-api-key",

  bodyOf({ model, instructions, input, tools, cacheKey, maxTokens, temperature, reasoning, json }) {
    const system: TextBlockParam[] = instructions ? [{ type: "text", text: instructions }] : [];
    const messages = turnsOf(input).map((turn) => ({ role: turn.role, content: blocksOf(turn) }));
    // Nothing is cached but up to a mark.
    for (const block of [system[0], messages.at(-1)?.content.at(-1)])
      if (block && cacheKey) block.cache_control = { type: "ephemeral" };
    const effort = reasoning === "off" ? undefined : reasoning === "minimal" ? "low" : reasoning;
    const format = json?.schema && { type: "json_schema" as const, schema: json.schema };
    return {
      model,
      stream: true,
      max_tokens: maxTokens ?? DEFAULT_MAX_TOKENS,
      system: instructions ? system : undefined,
      tools: tools?.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: { ...parameters, type: "object" },
      })),
      messages,
      temperature,
      thinking: reasoning && { type: effort ? "adaptive" : "disabled" },
      output_config: (effort ?? format) && { effort, format },
    };
  },

  async open(body, { baseUrl, apiKey, fetch }) {
    const { Anthropic } = await import("@anthropic-ai/sdk");
    const baseURL = baseUrl.replace(/\/v1(?:\/messages)?$/, "");
    return new Anthropic({ baseURL, apiKey, fetch, maxRetries: 0, streamIdleTimeout: null }).messages.create(body);
  },

  async read(events, onText) {
    const answer = new Answer(onText);
    for await (const event of events) {
      answer.usage = countsAfter("anthropic-messages", event, answer.usage);
      if (event.type === "message_start") {
        answer.model = event.message.model;
      } else if (event.type === "content_block_start" && event.content_block.type === "tool_use") {
        answer.call(event.content_block, event.index);
      } else if (event.type === "content_block_delta") {
        const { delta, index } = event;
        if (delta.type === "text_delta") answer.say(delta.text);
        if (delta.type === "thinking_delta") answer.think(delta.thinking);
        if (delta.type === "input_json_delta") answer.call({ arguments: delta.partial_json }, index);
      } else if (event.type === "message_delta") {
        const reason = event.delta.stop_reason;
        if (reason === "refusal") throw incomplete(reason);
        answer.stopReason = reason === "max_tokens" || reason === "model_context_window_exceeded" ? "length" : "stop";
      }
    }
    return answer.reply;
  },
};
