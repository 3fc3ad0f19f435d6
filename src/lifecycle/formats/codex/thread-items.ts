import { withoutSummaryPreamble } from "../../domain/codex/conventions.ts";
import { textBlock, type AgentMessage } from "../../domain/engine/messages.ts";
import { isEncryptedSummary, itemText, type HistoryItem } from "../../domain/requests/items.ts";
import { kindOfTurn, type TurnKind } from "../../domain/turn/origin.ts";
import { isRecord, parseRecord } from "../../support/values.ts";
import type { Item } from "../index/file-index.ts";

export const ENCRYPTED_SUMMARY = "[The provider encrypted this summary.]";
const END_OF_PROJECTION = /<\/conversation_context>\s+Current user request:\n/;

function parts(list: unknown): object[] {
  if (Array.isArray(list) && list.every(isRecord)) return list;
  return [list].flat().flatMap((part) => (typeof part === "string" ? [{ text: part }] : isRecord(part) ? [part] : []));
}

/** A rollout's item in today's shape. Earlier versions wrote null for an empty list, and an output as one object. */
export function asThreadItem(value: unknown): HistoryItem | undefined {
  if (!isRecord(value) || typeof value.type !== "string") return undefined;
  const { type, role, content, summary, output } = value;
  if (type === "message") {
    return typeof role === "string" ? ({ ...value, content: parts(content) } as HistoryItem) : undefined;
  }
  if (type === "agent_message") return { ...value, content: parts(content) } as HistoryItem;
  if (type === "reasoning") return { ...value, summary: parts(summary) } as HistoryItem;
  if (type === "additional_tools" || type === "tool_search_output")
    return { ...value, tools: parts(value.tools) } as HistoryItem;
  if (type !== "function_call_output" && type !== "custom_tool_call_output") return value as HistoryItem;
  if (typeof output === "string") return value as HistoryItem;
  const text = isRecord(output) ? output.content : output;
  return { ...value, output: typeof text === "string" ? text : parts(output) } as HistoryItem;
}

export function callIdOf(item: HistoryItem): string | undefined {
  return "call_id" in item && typeof item.call_id === "string" ? item.call_id : undefined;
}

/** The nearest of OpenClaw's messages. */
export function messageOfThreadItem(item: HistoryItem, { kind, role, time: timestamp }: Item): AgentMessage {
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
  return {
    role: role === "user" || role === "agent_message" ? "user" : "assistant",
    content: [textBlock(text)],
    timestamp,
  };
}

function callOf(item: HistoryItem): { name: string; arguments: unknown } {
  const { name, arguments: given, input, action } = item as Record<string, unknown>;
  const parsed = typeof given === "string" ? (parseRecord(given) ?? { input: given }) : given;
  return {
    name: typeof name === "string" ? name : item.type.replace(/_call$/, ""),
    arguments: parsed ?? action ?? { input },
  };
}

export function projectionIn(prompt: string): Item["projection"] {
  const end = END_OF_PROJECTION.exec(prompt);
  if (!end) return undefined;
  const [context, words] = [prompt.slice(0, end.index), prompt.slice(end.index + end[0].length)];
  return { bytes: context.length, endsInPrompt: context.trimEnd().endsWith(`[user]\n${words.trim()}`) };
}

/** The user's own words in a prompt, without the context that OpenClaw projected before them. */
export function withoutProjection(prompt: string): string {
  return prompt.split(END_OF_PROJECTION).at(-1) ?? prompt;
}

/** After a projection, the user's words may be in a part of the line that the scan left out. */
export function kindBegunBy(role: string, text: string): TurnKind | undefined {
  if (role === "agent_message") return "subagent";
  return role === "user" && !text.includes("OpenClaw assembled context") ? kindOfTurn(text) : undefined;
}
