import { fieldsOf } from "../../support/values.ts";
import type { Usage } from "../engine/contract.ts";
import type { ModelApiId } from "./apis.ts";
import { toUsage } from "./responses.ts";

type Fields = Record<string, unknown>;

const countIn = (holder: unknown, name: string): number | undefined => {
  const value = fieldsOf(holder)[name];
  return typeof value === "number" && value >= 0 ? value : undefined;
};

/** Both of OpenAI's APIs, by their names for the input and the output. */
function inOpenAi(counts: unknown, inputName: string, outputName: string): Usage | undefined {
  const [input, details] = [countIn(counts, inputName), fieldsOf(counts)[`${inputName}_details`]];
  if (input === undefined) return undefined;
  const [cached, written] = [countIn(details, "cached_tokens"), countIn(details, "cache_write_tokens")];
  return toUsage({ input, output: countIn(counts, outputName) ?? 0, cached, written });
}

/** A later event repeats only the counts that have changed. */
function inAnthropic(event: Fields, earlier?: Usage): Usage | undefined {
  const counts = event.usage ?? fieldsOf(event.message).usage;
  if (!counts) return undefined;
  const input = countIn(counts, "input_tokens") ?? earlier?.input ?? 0;
  const cacheRead = countIn(counts, "cache_read_input_tokens") ?? earlier?.cacheRead ?? 0;
  const cacheWrite = countIn(counts, "cache_creation_input_tokens") ?? earlier?.cacheWrite ?? 0;
  const cacheWrite1h = countIn(fieldsOf(counts).cache_creation, "ephemeral_1h_input_tokens") ?? earlier?.cacheWrite1h;
  const output = countIn(counts, "output_tokens") ?? 0;
  const total = input + cacheRead + cacheWrite + output;
  return { input, output, cacheRead, cacheWrite, ...(cacheWrite1h ? { cacheWrite1h } : {}), total };
}

function inGoogle({ usageMetadata: counts }: Fields): Usage | undefined {
  const input = countIn(counts, "promptTokenCount");
  const output = (countIn(counts, "candidatesTokenCount") ?? 0) + (countIn(counts, "thoughtsTokenCount") ?? 0);
  return input === undefined
    ? undefined
    : toUsage({ input, output, cached: countIn(counts, "cachedContentTokenCount") });
}

function inOllama(event: Fields): Usage | undefined {
  const input = countIn(event, "prompt_eval_count");
  return input ? toUsage({ input, output: countIn(event, "eval_count") ?? 0 }) : undefined;
}

const READERS: Record<ModelApiId, (event: Fields, earlier?: Usage) => Usage | undefined> = {
  "openai-responses": (event) =>
    inOpenAi(event.usage ?? fieldsOf(event.response).usage, "input_tokens", "output_tokens"),
  "openai-completions": (event) => inOpenAi(event.usage, "prompt_tokens", "completion_tokens"),
  "anthropic-messages": inAnthropic,
  "google-generative-ai": inGoogle,
  ollama: inOllama,
};

/** The provider's counts, once an event of its stream or its whole answer has been added to the `earlier` ones. */
export const countsAfter = (api: ModelApiId, event: unknown, earlier?: Usage): Usage | undefined =>
  READERS[api](fieldsOf(event), earlier) ?? earlier;
