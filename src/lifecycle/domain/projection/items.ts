import { sum } from "../../support/basics.ts";
import { onceIfImmutable } from "../../support/snapshot.ts";
import { digest, stableJson } from "../../support/values.ts";
import {
  dataUrlOf,
  imagesOf,
  isSummary,
  isSummaryText,
  textOf,
  toolCallsOf,
  type AgentMessage,
} from "../engine/messages.ts";
import { ToolPairs } from "../engine/tool-pairs.ts";
import type { HistoryItem } from "../requests/items.ts";
import { fitting, type ProjectionLoss } from "./limits.ts";

type ImagePart = { type: "input_image"; image_url: string };

export function messageItem(
  role: "user" | "assistant" | "developer",
  text: string,
  images: ImagePart[] = [],
): HistoryItem {
  return {
    type: "message",
    role,
    content: [{ type: role === "assistant" ? "output_text" : "input_text", text }, ...images],
  };
}

/**
 * Turns messages into real history items, within `charLimit`. A provider rejects a tool call without its result and
 * the reverse, so half a pair is left out and counted as loss; nothing is invented in its place.
 */
export function projectAsItems(
  messages: AgentMessage[],
  charLimit = Infinity,
): { items: HistoryItem[]; loss?: ProjectionLoss } {
  const parts = messages.map((message, index) => {
    const { items, chars, summary } = projected(message);
    return { index, items, chars, summary };
  });
  const kept = fitting(parts, charLimit, ({ chars }) => chars);
  const keptItems = parts.filter((part) => kept.has(part)).flatMap((part) => part.items);
  const unpaired = unpairedOf(keptItems);

  const loss: ProjectionLoss = { dropped: [], truncated: [] };
  for (const part of parts) {
    const lost = part.items.filter((item) => !kept.has(part) || unpaired.has(item)).length;
    if (lost > 0) loss[lost === part.items.length ? "dropped" : "truncated"].push(part.index);
  }
  const items = keptItems.filter((item) => !unpaired.has(item));
  return loss.dropped.length + loss.truncated.length > 0 ? { items, loss } : { items };
}

/** An image costs a model far less than its bytes suggest. */
const withoutImageData = (key: string, value: unknown): unknown => (key === "image_url" ? "" : value);

const projected = onceIfImmutable((message: AgentMessage) => {
  const items = message.excludeFromContext ? [] : itemsOf(message);
  const chars = sum(items, (item) => JSON.stringify(item, withoutImageData).length);
  return { items, chars, summary: isSummary(message) };
});

function itemsOf(message: AgentMessage): HistoryItem[] {
  const images = (message.role === "assistant" ? [] : imagesOf(message)).map((image): ImagePart => ({
    type: "input_image",
    image_url: dataUrlOf(image),
  }));
  const text = textOf(message);
  if (message.role === "toolResult") {
    const output = images.length > 0 ? [{ type: "input_text" as const, text }, ...images] : text;
    return [{ type: "function_call_output", call_id: callId(String(message.toolCallId)), output }];
  }
  const calls = toolCallsOf(message).map((call): HistoryItem => ({
    type: "function_call",
    call_id: callId(call.id),
    name: call.name.replace(/[^\w-]/g, "_"),
    arguments: stableJson(call.arguments ?? {}),
  }));
  if (text.trim() === "" && images.length === 0) return calls;
  const marked = isSummary(message) && !isSummaryText(text) ? `<summary>\n${text}\n</summary>` : text;
  return [messageItem(message.role === "assistant" ? "assistant" : "user", marked, images), ...calls];
}

/** Other providers' ids can be too long for the Responses API, or hold characters that it refuses. */
function callId(id: string): string {
  return /^[\w-]{1,64}$/.test(id) ? id : `call_${digest(id)}`;
}

function unpairedOf(items: HistoryItem[]): Set<HistoryItem> {
  const unpaired = new Set<HistoryItem>();
  const pairs = new ToolPairs();
  // The calls of one reply are items that follow each other.
  for (let at = 0; at < items.length;) {
    const item = items[at] as HistoryItem;
    const calls: string[] = [];
    for (let next = items[at]; next?.type === "function_call"; next = items[at + calls.length]) {
      calls.push(String(next.call_id));
      unpaired.add(next);
    }
    if (calls.length > 0) pairs.add({ role: "assistant", calls, isEmpty: false }, at);
    else if (item.type === "function_call_output") {
      const call = pairs.add({ role: "toolResult", answers: item.call_id, isEmpty: false }, at);
      if (call) unpaired.delete(items[call.index + call.nth] as HistoryItem);
      else unpaired.add(item);
    }
    at += calls.length || 1;
  }
  return unpaired;
}
