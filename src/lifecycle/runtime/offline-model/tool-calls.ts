import { itemText, type HistoryItem } from "../../domain/requests/items.ts";
import { toolsListedIn, type ModelRequest } from "../../domain/requests/responses.ts";
import { digest } from "../../support/values.ts";

function findTool(request: ModelRequest, wanted: string): { namespace?: string } | undefined {
  const tool = toolsListedIn(request).find(({ name }) => name === wanted);
  return tool && { namespace: tool.namespace };
}

/** A model in code mode has one tool, and calls the others from a script. */
function scriptCalling(name: string, args: object | string): string {
  const [wanted, given] = [JSON.stringify(name), JSON.stringify(args)];
  return `const { name } = ALL_TOOLS.find(({ name }) => name.split("__").at(-1) === ${wanted});
const result = await tools[name](${given});
text(result?.output ?? result);`;
}

const callIdOf = (request: ModelRequest, ...call: unknown[]): string =>
  `call_${digest([request.input.map(itemText), ...call]).slice(0, 16)}`;

/** The next move towards calling a tool, as a real model would make it. Undefined when it is not to be found. */
export function reachFor(request: ModelRequest, name: string, args: object | string): HistoryItem | undefined {
  if (findTool(request, name)) return toolCall(request, name, args);
  if (findTool(request, "exec")) return toolCall(request, "exec", scriptCalling(name, args));
  if (!findTool(request, "tool_search") || request.input.at(-1)?.type === "tool_search_output") return undefined;
  return {
    type: "tool_search_call",
    call_id: callIdOf(request, name),
    execution: "client",
    arguments: { query: name },
  };
}

export function toolCall(request: ModelRequest, name: string, args: object | string): HistoryItem {
  const call = { call_id: callIdOf(request, name, args), name, ...findTool(request, name) };
  if (typeof args === "string") return { type: "custom_tool_call", ...call, input: args };
  return { type: "function_call", ...call, arguments: JSON.stringify(args) };
}
