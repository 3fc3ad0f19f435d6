import { isCodexContext, isNativeSummaryText, withoutSummaryPreamble } from "../../domain/codex/conventions.ts";
import { textBlock, type AgentMessage } from "../../domain/engine/messages.ts";
import { isEncryptedSummary, itemRole, itemText } from "../../domain/requests/responses.ts";
import type { ResponseItem } from "../../runtime/harness/codex/generated/index.ts";
import { isRecord, parseRecord } from "../../support/values.ts";
import type { Item } from "../index/file-index.ts";

export const ENCRYPTED_SUMMARY = "[The provider encrypted this summary.]";
/** More of what Codex has sent in the user's role over its versions. */
const OLDER_CONTEXT = /^<(?:user_instructions|user_shell_command|skill|subagent_notification)>/;
const END_OF_PROJECTION = /<\/conversation_context>\s+Current user request:\n/;

/** A rollout's item in today's shape. Earlier versions wrote null for an empty list, and an output as one object. */
export function asThreadItem(value: unknown): ResponseItem | undefined {
  if (!isRecord(value) || typeof value.type !== "string") return undefined;
  const { type, role, content, summary, output } = value;
  const parts = (list: unknown): object[] =>
    [list].flat().flatMap((part) => (typeof part === "string" ? [{ text: part }] : isRecord(part) ? [part] : []));

  if (type === "message") {
    return typeof role === "string" ? ({ ...value, content: parts(content) } as ResponseItem) : undefined;
  }
  if (type === "reasoning") return { ...value, summary: parts(summary) } as ResponseItem;
  if (type === "additional_tools") return { ...value, tools: parts(value.tools) } as ResponseItem;
  if (type !== "function_call_output" && type !== "custom_tool_call_output") return value as ResponseItem;
  const text = isRecord(output) ? output.content : output;
  return { ...value, output: typeof text === "string" ? text : parts(output) } as ResponseItem;
}

export function kindOf(item: ResponseItem, text: string): Item["kind"] {
  const role = itemRole(item);
  if (isEncryptedSummary(item) || (role === "user" && isNativeSummaryText(text))) return "summary";
  const isInstructions = ["developer", "system", "additional_tools", "configuration_update"].includes(role);
  const isContext = role === "user" && (isCodexContext(item) || OLDER_CONTEXT.test(text));
  return isInstructions || isContext ? "instructions" : "conversation";
}

export function callIdOf(item: ResponseItem): string | undefined {
  return "call_id" in item && typeof item.call_id === "string" ? item.call_id : undefined;
}

/** The nearest of OpenClaw's messages. */
export function messageOfThreadItem(item: ResponseItem, { kind, role, time: timestamp }: Item): AgentMessage {
  const text = itemText(item);
  const id = callIdOf(item);
  if (kind === "summary") {
    const summary = isEncryptedSummary(item) ? ENCRYPTED_SUMMARY : withoutSummaryPreamble(text);
    return { role: "compactionSummary", summary, timestamp };
  }
  if (kind === "instructions") return { role: "instructions", content: [textBlock(text)], timestamp };
  if (role === "reasoning") return { role: "assistant", content: [{ type: "thinking", thinking: text }], timestamp };
  if (role === "toolResult") return { role, toolCallId: id, content: [textBlock(text)], isError: false, timestamp };
  if (role === "toolCall" && id) {
    return {
      role: "assistant",
      content: [{ type: "toolCall", id, ...callOf(item) }],
      stopReason: "toolUse",
      timestamp,
    };
  }
  return { role: role === "user" ? role : "assistant", content: [textBlock(text)], timestamp };
}

function callOf(item: ResponseItem): { name: string; arguments: unknown } {
  const { name, arguments: given, input, action } = item as Record<string, unknown>;
  const parsed = typeof given === "string" ? (parseRecord(given) ?? { input: given }) : given;
  return {
    name: typeof name === "string" ? name : item.type.replace(/_call$/, ""),
    arguments: parsed ?? action ?? { input },
  };
}

/** The user's own words in a prompt, without the context that OpenClaw projected before them. */
export function withoutProjection(prompt: string): string {
  return prompt.split(END_OF_PROJECTION).at(-1) ?? prompt;
}
