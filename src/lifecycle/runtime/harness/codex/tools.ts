import { dataUrlOf } from "../../../domain/engine/messages.ts";
import type { ToolResult, ToolSpec } from "../../../domain/turn/tools.ts";
import { digest } from "../../../support/values.ts";
import type { v2 } from "./generated/index.ts";

export const DIRECT_NAMESPACE = "openclaw_direct";

/** `searchable` hides the tools in a namespace until the model looks for them. `listed` makes each a plain function. */
export type ToolForm = "searchable" | "listed";

const namespaceOf = ({ catalogMode }: ToolSpec): string =>
  catalogMode === "direct-only" ? DIRECT_NAMESPACE : "openclaw";

/** How Codex names a dynamic tool to a hook. */
export const hookNameOf = (tool: ToolSpec, form: ToolForm): string =>
  form === "listed" ? tool.name : namespaceOf(tool) + tool.name;

/** Codex takes tools only in `thread/start`, so a new fingerprint means a new thread. Engine output has no part in it. */
export function toolFingerprint(tools: ToolSpec[], form: ToolForm): string {
  const sorted = tools.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return digest(form === "listed" ? { listed: sorted } : sorted);
}

function asFunction({ name, description, parameters }: ToolSpec): v2.DynamicToolSpec & { type: "function" } {
  return { type: "function", name, description, inputSchema: parameters as v2.DynamicToolFunctionSpec["inputSchema"] };
}

export function toDynamicTools(tools: ToolSpec[], form: ToolForm): v2.DynamicToolSpec[] {
  // Local servers such as llama.cpp skip a namespace, even one that is not deferred.
  if (form === "listed") return tools.map(asFunction);
  return [...Map.groupBy(tools, namespaceOf)].map(([namespace, members]) => ({
    type: "namespace",
    name: namespace,
    description: "Tools of OpenClaw and its plugins.",
    tools: members.map((tool) => ({ ...asFunction(tool), deferLoading: namespace !== DIRECT_NAMESPACE })),
  }));
}

export function toToolResponse({ content, isError }: ToolResult): v2.DynamicToolCallResponse {
  const contentItems = content.flatMap((block): v2.DynamicToolCallOutputContentItem[] => {
    if (block.type === "text") return [{ type: "inputText", text: block.text }];
    return block.type === "image" ? [{ type: "inputImage", imageUrl: dataUrlOf(block) }] : [];
  });
  return { contentItems, success: !isError };
}
