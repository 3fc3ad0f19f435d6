import type {
  Content,
  GenerateContentConfig,
  GenerateContentResponse,
  Part as GooglePart,
  ThinkingConfig,
  ThinkingLevel,
  Tool,
} from "@google/genai";
import { LRUCache } from "lru-cache";
import { countsAfter } from "../../../domain/requests/counts.ts";
import { Answer, incomplete } from "./answer.ts";
import type { ModelApi, ModelCall } from "./api.ts";
import { turnsOf, type SpeakerTurn } from "./turns.ts";

/** The model is in the URL. */
interface Body {
  contents: Content[];
  systemInstruction?: Content;
  tools?: Tool[];
  generationConfig: GenerateContentConfig;
}

const VERSION = /\/(v\d\w*)$/;
/** By call id. A thinking model refuses the calls of a running turn unless they come back with these. */
const signatures = new LRUCache<string, string>({ max: 1000 });

const contentOf = ({ role, results, messages, calls }: SpeakerTurn): Content => ({
  role: role === "assistant" ? "model" : "user",
  parts: [
    ...results.map(({ id, name, text }) => ({ functionResponse: { id, name, response: { output: text } } })),
    ...messages.flat().map((part): GooglePart => ("text" in part ? part : { inlineData: part })),
    ...calls.map(({ id, name, args }) => ({ functionCall: { id, name, args }, thoughtSignature: signatures.get(id) })),
  ],
});

function thinkingOf({ reasoning }: ModelCall): ThinkingConfig | undefined {
  if (reasoning === "off") return { thinkingBudget: 0 };
  const level = reasoning === "xhigh" || reasoning === "max" ? "high" : reasoning;
  return level && { thinkingLevel: level.toUpperCase() as ThinkingLevel };
}

export const googleGenerativeAi: ModelApi<Body, GenerateContentResponse> = {
  keyHeader: "x-goog-api-key",

  bodyOf(call) {
    const { instructions, input, tools = [], maxTokens, temperature, json } = call;
    const functionDeclarations = tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parametersJsonSchema: parameters,
    }));
    return {
      contents: turnsOf(input).map(contentOf),
      systemInstruction: instructions ? { role: "user", parts: [{ text: instructions }] } : undefined,
      tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
      generationConfig: {
        maxOutputTokens: maxTokens,
        temperature,
        thinkingConfig: thinkingOf(call),
        responseMimeType: json && "application/json",
        responseJsonSchema: json?.schema,
      },
    };
  },

  async open({ contents, generationConfig, ...rest }, { baseUrl, apiKey, model, fetch }) {
    const { GoogleGenAI } = await import("@google/genai");
    const [, apiVersion = "v1beta"] = VERSION.exec(baseUrl) ?? [];
    const httpOptions = { baseUrl: baseUrl.replace(VERSION, ""), apiVersion, fetch };
    const client = new GoogleGenAI({ vertexai: false, apiKey, httpOptions });
    return client.models.generateContentStream({ model, contents, config: { ...generationConfig, ...rest } });
  },

  async read(chunks, onText) {
    const answer = new Answer(onText);
    for await (const chunk of chunks) {
      const { candidates, modelVersion, promptFeedback } = chunk;
      if (promptFeedback?.blockReason) throw incomplete(promptFeedback.blockReason);
      const { content, finishReason } = candidates?.[0] ?? {};
      for (const { text, thought, functionCall, thoughtSignature } of content?.parts ?? []) {
        if (thought) answer.think(text);
        else answer.say(text);
        const id = functionCall && answer.call({ ...functionCall, arguments: JSON.stringify(functionCall.args ?? {}) });
        if (id) signatures.set(id, thoughtSignature);
      }
      const reason: string | undefined = finishReason;
      if (reason && reason !== "STOP" && reason !== "MAX_TOKENS") throw incomplete(reason);
      if (reason) answer.stopReason = reason === "STOP" ? "stop" : "length";
      answer.model = modelVersion ?? answer.model;
      answer.usage = countsAfter("google-generative-ai", chunk, answer.usage);
    }
    return answer.reply;
  },
};
