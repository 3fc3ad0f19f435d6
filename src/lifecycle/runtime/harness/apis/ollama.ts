import type { ChatRequest, ChatResponse, Message, ToolCall } from "ollama";
import { countsAfter } from "../../../domain/requests/counts.ts";
import { Answer } from "./answer.ts";
import type { ModelApi } from "./api.ts";
import { imagesIn, textIn, turnsOf, type SpeakerTurn } from "./turns.ts";

type Body = ChatRequest & { stream: true };

const THINKING = { off: false, minimal: "low", low: "low", medium: "medium", high: "high" } as const;

// The server pairs calls and results by ids, which its client's types do not have yet.
function messagesOf({ role, results, messages, calls }: SpeakerTurn): Message[] {
  if (role === "assistant") {
    const made = calls.map(({ id, name, args }) => ({ id, function: { name, arguments: args } }));
    return [{ role, content: textIn(messages.flat()), tool_calls: made.length > 0 ? made : undefined }];
  }
  return [
    ...results.map(({ id, name, text }) => ({ role: "tool", content: text, tool_name: name, tool_call_id: id })),
    ...messages.map((parts) => {
      const images = imagesIn(parts).map(({ data }) => data);
      return { role, content: textIn(parts), images: images.length > 0 ? images : undefined };
    }),
  ];
}

export const ollama: ModelApi<Body, ChatResponse> = {
  bodyOf: ({ model, instructions, input, tools, maxTokens, contextTokens, temperature, reasoning, json }) => ({
    model,
    stream: true,
    tools: tools?.map(({ name, description, parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    })),
    messages: [
      ...(instructions ? [{ role: "system", content: instructions }] : []),
      ...turnsOf(input).flatMap(messagesOf),
    ],
    options: { num_ctx: contextTokens, num_predict: maxTokens, temperature },
    think: reasoning && THINKING[reasoning === "xhigh" || reasoning === "max" ? "high" : reasoning],
    format: json && (json.schema ?? "json"),
  }),

  async open(body, { baseUrl, fetch }) {
    const { Ollama } = await import("ollama");
    const host = baseUrl.replace(/\/(?:v1|api(?:\/chat)?)$/, "");
    return new Ollama({ host, fetch }).chat(body);
  },

  async read(chunks, onText) {
    const answer = new Answer(onText);
    for await (const { message, model, done, done_reason: reason, ...counts } of chunks) {
      answer.think(message.thinking);
      answer.say(message.content);
      for (const { id, function: called } of (message.tool_calls ?? []) as (ToolCall & { id?: string })[])
        answer.call({ id, name: called.name, arguments: JSON.stringify(called.arguments) });
      if (!done) continue;
      answer.model = model;
      answer.stopReason = reason === "length" ? "length" : "stop";
      answer.usage = countsAfter("ollama", counts);
    }
    return answer.reply;
  },
};
