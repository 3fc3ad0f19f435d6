import type { ResponseItem } from "../../runtime/harness/codex/generated/index.ts";
import { isRecord } from "../../support/values.ts";
import type { Usage } from "../engine/contract.ts";

/** The body of a request to a Responses endpoint. */
export interface ModelRequest {
  model?: string;
  instructions?: string;
  input: ResponseItem[];
  tools?: unknown[];
  prompt_cache_key?: string;
  [field: string]: unknown;
}

/** What is known of a request. `body` is absent where it could not be captured, and `missing` says why. */
export interface CapturedRequest {
  /** The whole request, as the server held it. */
  body?: ModelRequest;
  missing?: string;
  /** Present when only the last `sentItems` of the input were on the wire, and the server held the rest. */
  wire?: { previousResponseId: string; sentItems: number };
  /** What `body` is known to lack. */
  incomplete?: string;
}

/** The Responses API counts cached tokens inside the input; OpenClaw counts them beside it. */
export function toUsage(counts: { input: number; output: number; cached?: number; written?: number }): Usage {
  const { input, output, cached = 0, written = 0 } = counts;
  const uncached = Math.max(0, input - cached - written);
  return { input: uncached, output, cacheRead: cached, cacheWrite: written, total: input + output };
}

/** From the counts in Codex's trace or rollout. */
export function usageOfCounts(counts: Record<string, unknown>): Usage {
  const count = (name: string): number => (typeof counts[name] === "number" ? Math.max(0, counts[name]) : 0);
  return toUsage({
    input: count("input_tokens"),
    output: count("output_tokens"),
    cached: count("cached_input_tokens"),
    written: count("cache_write_input_tokens"),
  });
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
export function itemRole(item: ResponseItem): string {
  if (item.type === "message") return item.role;
  if (item.type.endsWith("_output")) return "toolResult";
  return item.type.endsWith("_call") ? "toolCall" : item.type;
}

export const isEncryptedSummary = (item: ResponseItem): boolean =>
  item.type === "compaction" || item.type === "context_compaction";

/** Whether the provider counts more of an item than can be read in it. */
export const isEncrypted = (item: ResponseItem): boolean =>
  isEncryptedSummary(item) || (item.type === "reasoning" && Boolean(item.encrypted_content));

/** The tools that a request lists, as a field or as items, and those that a search has found. */
export function toolsListedIn({
  tools = [],
  input,
}: ModelRequest): { name: string; type: unknown; namespace?: string }[] {
  const inItems = input.flatMap((item) =>
    item.type === "additional_tools" || item.type === "tool_search_output" ? item.tools : [],
  );
  return [...tools, ...inItems]
    .filter(isRecord)
    .flatMap(({ name, type, tools: members }) =>
      Array.isArray(members)
        ? members
            .filter(isRecord)
            .map((member) => ({ name: String(member.name), type: member.type, namespace: String(name) }))
        : [{ name: String(name ?? type), type }],
    );
}

/** The first release stored a WebSocket request as it was sent, which is only its newest items. */
export const isPartial = (request: ModelRequest): boolean => typeof request.previous_response_id === "string";
