import type { Usage } from "../engine/contract.ts";
import type { ResponseItem } from "./codex/generated/index.ts";

/** The body of a request to a Responses endpoint. */
export interface ModelRequest {
  model?: string;
  instructions?: string;
  input: ResponseItem[];
  tools?: unknown[];
  prompt_cache_key?: string;
  [field: string]: unknown;
}

/** The Responses API counts cached tokens inside the input; OpenClaw counts them beside it. */
export function toUsage(counts: { input: number; output: number; cached?: number; written?: number }): Usage {
  const { input, output, cached = 0, written = 0 } = counts;
  const uncached = Math.max(0, input - cached - written);
  return { input: uncached, output, cacheRead: cached, cacheWrite: written, total: input + output };
}

function textOfParts(parts: object[]): string {
  return parts.map((part) => ("text" in part ? String(part.text) : "[not text]")).join("\n");
}

/** What can be read in a history item. */
export function itemText(item: ResponseItem): string {
  switch (item.type) {
    case "message":
      return textOfParts(item.content);
    case "reasoning":
      return textOfParts(item.summary);
    case "function_call":
      return `${item.name} ${item.arguments}`;
    case "custom_tool_call":
      return `${item.name} ${item.input}`;
    case "function_call_output":
    case "custom_tool_call_output":
      return typeof item.output === "string" ? item.output : textOfParts(item.output);
    case "additional_tools":
      return JSON.stringify(item.tools);
    case "compaction":
    case "context_compaction":
      return "";
    default:
      return JSON.stringify({ ...item, id: undefined, internal_chat_message_metadata_passthrough: undefined });
  }
}

/** A message's role, or the nearest of OpenClaw's for other items. */
export function itemRole(item: ResponseItem): string {
  if (item.type === "message") return item.role;
  if (item.type.endsWith("_output")) return "toolResult";
  return item.type.endsWith("_call") ? "toolCall" : item.type;
}

export const isEncryptedSummary = (item: ResponseItem): boolean =>
  item.type === "compaction" || item.type === "context_compaction";
