import { dataUrlOf } from "../../engine/messages.ts";
import { digest } from "../../support/values.ts";
import type { ToolResult, ToolSpec } from "../harness.ts";
import type { v2 } from "./generated/index.ts";

export const DIRECT_NAMESPACE = "openclaw_direct";

const namespaceOf = ({ catalogMode }: ToolSpec): string =>
  catalogMode === "direct-only" ? DIRECT_NAMESPACE : "openclaw";

/** How Codex names a dynamic tool to a hook. */
export const hookNameOf = (tool: ToolSpec): string => namespaceOf(tool) + tool.name;

/** Codex takes tools only in `thread/start`, so a new fingerprint means a new thread. Engine output has no part in it. */
export function toolFingerprint(tools: ToolSpec[]): string {
  return digest(tools.toSorted((a, b) => (a.name < b.name ? -1 : 1)));
}

export function toDynamicTools(tools: ToolSpec[]): v2.DynamicToolSpec[] {
  return [...Map.groupBy(tools, namespaceOf)].map(([namespace, members]) => ({
    type: "namespace",
    name: namespace,
    description: "Tools of OpenClaw and its plugins.",
    tools: members.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      inputSchema: parameters as v2.DynamicToolFunctionSpec["inputSchema"],
      deferLoading: namespace !== DIRECT_NAMESPACE,
    })),
  }));
}

export function toToolResponse({ content, isError }: ToolResult): v2.DynamicToolCallResponse {
  const contentItems = content.flatMap((block): v2.DynamicToolCallOutputContentItem[] => {
    if (block.type === "text") return [{ type: "inputText", text: block.text }];
    return block.type === "image" ? [{ type: "inputImage", imageUrl: dataUrlOf(block) }] : [];
  });
  return { contentItems, success: !isError };
}
