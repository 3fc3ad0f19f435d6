import { fieldsOf, isRecord } from "../../support/values.ts";
import type { ModelApiId } from "./apis.ts";
import type { ContentPart, HistoryItem } from "./items.ts";
import type { CapturedRequest, ModelRequest } from "./responses.ts";

// A request is recorded as it was sent, and read as items of the Responses API, so that views and rules know one form.
// A recording may come from anyone, so nothing about a body is taken on trust.

type Fields = Record<string, unknown>;

const recordsIn = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isRecord) : []);
const textIn = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** Where an API takes a list of blocks, it also takes a plain text. */
const blocksIn = (content: unknown): Fields[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : recordsIn(content);
const joinedTextIn = (content: unknown): string =>
  blocksIn(content)
    .map(({ text }) => textIn(text))
    .join("\n");

const textPart = (text: unknown): ContentPart => ({ type: "input_text", text: textIn(text) });
const imagePart = (mimeType: unknown, data: unknown): ContentPart => ({
  type: "input_image",
  image_url: `data:${textIn(mimeType)};base64,${textIn(data)}`,
});
const message = (role: unknown, content: ContentPart[]): HistoryItem[] =>
  content.length > 0 ? [{ type: "message", role: textIn(role), content }] : [];
const call = (id: unknown, name: unknown, args: unknown): HistoryItem => ({
  type: "function_call",
  call_id: textIn(id),
  name: textIn(name),
  arguments: textIn(args),
});
const result = (id: unknown, output: string | ContentPart[]): HistoryItem => ({
  type: "function_call_output",
  call_id: textIn(id),
  output,
});

/** Chat Completions, and ollama's API, which differs in where it keeps images and a call's arguments. */
function readChat({ messages, tools, prompt_cache_key: cacheKey }: Fields): ModelRequest {
  const all = recordsIn(messages);
  const system = all[0]?.role === "system" || all[0]?.role === "developer" ? all.shift() : undefined;
  const partOf = ({ type, text, image_url: image }: Fields): ContentPart =>
    type === "image_url" ? { type: "input_image", image_url: textIn(fieldsOf(image).url) } : textPart(text);
  const input = all.flatMap(({ role, content, images, tool_calls: calls, tool_call_id: callId }) => {
    if (role === "tool") return [result(callId, joinedTextIn(content))];
    const parts = Array.isArray(content) ? recordsIn(content).map(partOf) : content ? [textPart(content)] : [];
    const attached = Array.isArray(images) ? images.map((data) => imagePart("image/*", data)) : [];
    const made = recordsIn(calls).map(({ id, function: called }) =>
      call(id, fieldsOf(called).name, fieldsOf(called).arguments),
    );
    return [...message(role, [...parts, ...attached]), ...made];
  });
  return {
    instructions: joinedTextIn(system?.content),
    tools: recordsIn(tools).map((tool) => tool.function),
    input,
    ...(typeof cacheKey === "string" && { prompt_cache_key: cacheKey }),
  };
}

function readAnthropic({ system, tools, messages }: Fields): ModelRequest {
  const partOf = ({ type, text, source }: Fields): ContentPart =>
    type === "image" ? imagePart(fieldsOf(source).media_type, fieldsOf(source).data) : textPart(text);
  const itemsOf = (role: unknown, block: Fields): HistoryItem[] => {
    if (block.type === "tool_use") return [call(block.id, block.name, block.input)];
    if (block.type === "tool_result") return [result(block.tool_use_id, blocksIn(block.content).map(partOf))];
    return message(role, [partOf(block)]);
  };
  return {
    instructions: joinedTextIn(system),
    tools: recordsIn(tools),
    input: recordsIn(messages).flatMap(({ role, content }) =>
      blocksIn(content).flatMap((block) => itemsOf(role, block)),
    ),
  };
}

function readGoogle({ systemInstruction, tools, contents }: Fields): ModelRequest {
  const itemsOf = (role: unknown, { text, inlineData, functionCall, functionResponse }: Fields): HistoryItem[] => {
    if (isRecord(functionCall)) return [call(functionCall.id, functionCall.name, functionCall.args)];
    if (isRecord(functionResponse))
      return [
        result(functionResponse.id, textIn(fieldsOf(functionResponse.response).output ?? functionResponse.response)),
      ];
    const part = isRecord(inlineData) ? imagePart(inlineData.mimeType, inlineData.data) : textPart(text);
    return message(role === "model" ? "assistant" : role, [part]);
  };
  return {
    instructions: joinedTextIn(fieldsOf(systemInstruction).parts ?? systemInstruction),
    tools: recordsIn(tools).flatMap(({ functionDeclarations }) => recordsIn(functionDeclarations)),
    input: recordsIn(contents).flatMap(({ role, parts }) => recordsIn(parts).flatMap((part) => itemsOf(role, part))),
  };
}

const READERS = new Map<ModelApiId, (body: Fields) => ModelRequest>([
  ["openai-responses", (body) => body as ModelRequest],
  ["openai-completions", readChat],
  ["anthropic-messages", readAnthropic],
  ["google-generative-ai", readGoogle],
  ["ollama", readChat],
]);

/** Undefined if it was not captured, or belongs to an API that only a later release knows. */
export function readBody({ api = "openai-responses", body }: CapturedRequest<object>): ModelRequest | undefined {
  return body && READERS.get(api)?.(body as Fields);
}
