import { isRecord } from "../../support/values.ts";
import type { Usage } from "../engine/contract.ts";
import type { ModelApiId } from "./apis.ts";
import type { HistoryItem } from "./items.ts";

/** The body of a request to a Responses endpoint. */
export interface ModelRequest {
  model?: string;
  instructions?: string;
  input: HistoryItem[];
  tools?: unknown[];
  prompt_cache_key?: string;
  [field: string]: unknown;
}

/** What is known of a request. `body` is absent where it could not be captured, and `missing` says why. */
export interface CapturedRequest<Body = ModelRequest> {
  /** The API that `body` belongs to. Codex's requests name none, since it speaks only Responses. */
  api?: ModelApiId;
  /** Where it went, when Turnscope sent it itself. Not every API has the model in the body. */
  model?: string;
  address?: string;
  /** The whole request, as the server held it. */
  body?: Body;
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

/** It has only its newest items, and the server held the rest. */
export const isPartial = (request: ModelRequest): boolean => typeof request.previous_response_id === "string";
