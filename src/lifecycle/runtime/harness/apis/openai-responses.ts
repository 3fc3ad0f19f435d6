import type {
  ResponseCreateParamsStreaming as Body,
  ResponseInput,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import { countsAfter } from "../../../domain/requests/counts.ts";
import type { HistoryItem } from "../../../domain/requests/items.ts";
import { incomplete } from "./answer.ts";
import type { ModelApi } from "./api.ts";
import { effortOf, openAiClient } from "./openai-client.ts";

/** The API refuses a lower limit. */
const MIN_OUTPUT_TOKENS = 16;

export const openaiResponses: ModelApi<Body, ResponseStreamEvent> = {
  bodyOf(call) {
    const { model, instructions, input, tools, maxTokens, temperature, json } = call;
    const effort = effortOf(call);
    return {
      model,
      service_tier: call.serviceTier as Body["service_tier"],
      stream: true,
      store: false,
      instructions,
      tools: tools?.map(({ name, description, parameters }) => ({
        type: "function",
        name,
        description,
        parameters,
        strict: false,
      })),
      input: input as ResponseInput,
      prompt_cache_key: call.cacheKey,
      max_output_tokens: maxTokens && Math.max(MIN_OUTPUT_TOKENS, maxTokens),
      temperature,
      reasoning: effort ? { effort } : undefined,
      text: json && {
        format: json.schema ? { type: "json_schema", name: "answer", schema: json.schema } : { type: "json_object" },
      },
    };
  },

  open: async (body, link) => (await openAiClient(link)).responses.create(body),

  async read(events, onText) {
    const items: HistoryItem[] = [];
    let text = "";
    for await (const event of events) {
      if (event.type === "response.output_item.added") text = "";
      if (event.type === "response.output_text.delta") onText((text += event.delta));
      if (event.type === "response.output_item.done") items.push(event.item as HistoryItem);
      if (event.type === "error") throw Object.assign(new Error(event.message), { code: event.code });
      if (event.type === "response.failed") {
        const { error } = event.response;
        throw Object.assign(new Error(error?.message ?? "The response failed"), { code: error?.code });
      }
      if (event.type !== "response.completed" && event.type !== "response.incomplete") continue;

      const { incomplete_details: details, model } = event.response;
      const isCut = event.type === "response.incomplete";
      if (isCut && details?.reason !== "max_output_tokens") throw incomplete(details?.reason);
      const usage = countsAfter("openai-responses", event);
      return { items, usage, model, stopReason: isCut ? "length" : "stop" };
    }
    return undefined;
  },
};
