import { digest } from "../../support/values.ts";
import type { ToolResult, ToolSpec } from "../harness.ts";
import type { v2 } from "./generated/index.ts";

/** Codex takes tools only in `thread/start`, so a new fingerprint means a new thread. Engine output has no part in it. */
export function toolFingerprint(tools: ToolSpec[]): string {
  return digest(tools.toSorted((a, b) => (a.name < b.name ? -1 : 1)));
}

export function toDynamicTools(tools: ToolSpec[]): v2.DynamicToolSpec[] {
  if (tools.length === 0) return [];
  const members = tools.map(
    ({ name, description, parameters }) =>
      ({ type: "function", name, description, inputSchema: parameters }) as v2.DynamicToolNamespaceTool,
  );
  return [{ type: "namespace", name: "openclaw", description: "Tools of OpenClaw plugins.", tools: members }];
}

export function toToolResponse({ content, isError }: ToolResult): v2.DynamicToolCallResponse {
  const contentItems = content.flatMap((block): v2.DynamicToolCallOutputContentItem[] => {
    if (block.type === "text") return [{ type: "inputText", text: block.text }];
    return block.type === "image"
      ? [{ type: "inputImage", imageUrl: `data:${block.mimeType};base64,${block.data}` }]
      : [];
  });
  return { contentItems, success: !isError };
}
