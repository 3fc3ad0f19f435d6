import type { OpenAI } from "openai";
import type { ReasoningEffort } from "openai/resources/shared";
import type { Link, ModelCall } from "./api.ts";

export async function openAiClient({ baseUrl: baseURL, apiKey, fetch }: Link): Promise<OpenAI> {
  const { OpenAI: Client } = await import("openai");
  return new Client({ baseURL, apiKey, fetch, maxRetries: 0 });
}

export const effortOf = ({ reasoning }: ModelCall): ReasoningEffort | undefined =>
  reasoning === "off" ? "none" : reasoning;
