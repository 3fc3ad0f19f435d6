import type { ResponseItem } from "../harness/codex/generated/index.ts";
import { itemText, type ModelRequest } from "../harness/responses.ts";
import { digest, isRecord } from "../support/values.ts";

/** Among the tools that the request lists, and those that a search has found. */
function findTool(request: ModelRequest, name: string): { namespace?: string } | undefined {
  const listed = request.input.flatMap((item) =>
    item.type === "additional_tools" || item.type === "tool_search_output" ? item.tools : [],
  );
  for (const tool of [...(request.tools ?? []), ...listed].filter(isRecord)) {
    const members = Array.isArray(tool.tools) ? tool.tools.filter(isRecord) : undefined;
    if (members?.some((member) => member.name === name)) return { namespace: String(tool.name) };
    if (!members && (tool.name ?? tool.type) === name) return {};
  }
  return undefined;
}

const callIdOf = (request: ModelRequest, ...call: unknown[]): string =>
  `call_${digest([request.input.map(itemText), ...call]).slice(0, 16)}`;

/** The next move towards calling a tool, as a real model would make it. Undefined when it is not to be found. */
export function reachFor(request: ModelRequest, name: string, args: object | string): ResponseItem | undefined {
  if (findTool(request, name)) return toolCall(request, name, args);
  if (!findTool(request, "tool_search") || request.input.at(-1)?.type === "tool_search_output") return undefined;
  return {
    type: "tool_search_call",
    call_id: callIdOf(request, name),
    execution: "client",
    arguments: { query: name },
  };
}

export function toolCall(request: ModelRequest, name: string, args: object | string): ResponseItem {
  const call = { call_id: callIdOf(request, name, args), name, ...findTool(request, name) };
  if (typeof args === "string") return { type: "custom_tool_call", ...call, input: args };
  return { type: "function_call", ...call, arguments: JSON.stringify(args) };
}
