import { isRecord } from "../../support/values.ts";

// The items of a history in the Responses API, as far as Turnscope reads them. Recordings hold these, so they belong
// to no version of Codex. An item keeps whatever other fields it came with.

export type ContentPart =
  | { type: "input_text" | "output_text" | "summary_text"; text: string }
  | { type: "input_image"; image_url: string };

type Kinds =
  | { type: "message"; role: string; content: ContentPart[] }
  | { type: "agent_message"; content: ContentPart[] }
  | { type: "reasoning"; summary: ContentPart[]; encrypted_content?: string | null }
  | { type: "function_call"; call_id: string; name: string; namespace?: string; arguments: string }
  | { type: "custom_tool_call"; call_id: string; name: string; namespace?: string; input: string }
  | { type: "function_call_output" | "custom_tool_call_output"; call_id?: string; output: string | ContentPart[] }
  | { type: "tool_search_call"; call_id: string | null; execution: string; arguments: unknown }
  | { type: "tool_search_output" | "additional_tools"; tools: unknown[] }
  | { type: "compaction" | "context_compaction"; encrypted_content?: string }
  | { type: "compaction_trigger" | "other" };

export type HistoryItem = Kinds & { id?: string };

const isList = (value: unknown): boolean => Array.isArray(value) && value.every(isRecord);

/** Whether a value has all that is read of an item of its type. */
export function isHistoryItem(value: unknown): value is HistoryItem {
  if (!isRecord(value) || typeof value.type !== "string") return false;
  const { type, role, content, summary, output, tools } = value;
  if (type === "message") return typeof role === "string" && isList(content);
  if (type === "agent_message") return isList(content);
  if (type === "reasoning") return isList(summary);
  if (type === "additional_tools" || type === "tool_search_output") return isList(tools);
  if (type !== "function_call_output" && type !== "custom_tool_call_output") return true;
  return typeof output === "string" || isList(output);
}

function textOfParts(parts: object[]): string {
  return parts.map((part) => ("text" in part ? String(part.text) : "[not text]")).join("\n");
}

/** What can be read in a history item. */
export function itemText(item: HistoryItem): string {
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
    case "agent_message":
      return textOfParts(item.content);
    case "compaction_trigger":
    case "compaction":
    case "context_compaction":
      return "";
    default:
      return JSON.stringify({ ...item, id: undefined, internal_chat_message_metadata_passthrough: undefined });
  }
}

/** A message's role, or the nearest of OpenClaw's for other items. */
export function itemRole(item: HistoryItem): string {
  if (item.type === "message") return item.role;
  if (item.type.endsWith("_output")) return "toolResult";
  return item.type.endsWith("_call") ? "toolCall" : item.type;
}

export const isEncryptedSummary = (item: HistoryItem): boolean =>
  item.type === "compaction" || item.type === "context_compaction";

/** Whether the provider counts more of an item than can be read in it. */
export const isEncrypted = (item: HistoryItem): boolean =>
  isEncryptedSummary(item) || (item.type === "reasoning" && Boolean(item.encrypted_content));
