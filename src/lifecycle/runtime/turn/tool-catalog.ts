import type { ToolSpec } from "../../domain/turn/tools.ts";
import { heartbeatTool, messageTool, yieldTool } from "../tools/chat-tools.ts";
import { memoryGetTool, memorySearchTool, readTool } from "../tools/file-tools.ts";
import type { TurnContext } from "./context.ts";

export const HOST_TOOLS = [messageTool, heartbeatTool, memorySearchTool, memoryGetTool, yieldTool, readTool];

/** The plugins' tools and our own. A plugin's takes the place of ours by the same name, as a memory plugin's does. */
export async function toolCatalog({ plugins, harness, store }: TurnContext): Promise<ToolSpec[]> {
  const offered = await plugins.tools();
  const ours = HOST_TOOLS.filter((tool) => tool !== readTool || harness.id === "openclaw")
    .map(({ spec }) => spec)
    .filter(({ name }) => !plugins.hasTool(name));
  const denied = new Set(store.setup.deniedTools.map((name) => name.trim().toLowerCase()));
  return [...offered, ...ours].filter(({ name }) => !denied.has(name.toLowerCase()));
}
