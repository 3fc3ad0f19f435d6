import { textBlock, toolExchange, type AgentMessage, type ContentBlock } from "../../../domain/engine/messages.ts";
import type { ToolCall, ToolResult } from "../../../domain/turn/tools.ts";
import { isRecord } from "../../../support/values.ts";
import type { v2 } from "./generated/index.ts";

export const thinkingMessage = (thinking: string): AgentMessage => ({
  role: "assistant",
  content: [{ type: "thinking", thinking }],
  stopReason: "stop",
});

function commandOf({ commandActions, command }: v2.ThreadItem & { type: "commandExecution" }): string {
  const [only, ...others] = commandActions;
  return only?.type === "unknown" && others.length === 0 ? only.command : command;
}

function blockOfOutput(part: v2.DynamicToolCallOutputContentItem): ContentBlock {
  if (part.type === "inputText") return textBlock(part.text);
  const [, mimeType, data] = ("imageUrl" in part && /^data:([\w/+.-]+);base64,(.*)$/s.exec(part.imageUrl)) || [];
  return mimeType && data ? { type: "image", mimeType, data } : textBlock("[not text]");
}

function blockOfMcp(part: unknown): ContentBlock {
  const { type, text, data, mimeType } = isRecord(part) ? part : {};
  if (type === "image" && typeof data === "string" && typeof mimeType === "string") return { type, data, mimeType };
  return textBlock(typeof text === "string" ? text : JSON.stringify(part));
}

/** The call that a tool's item stands for, with its result so far. Undefined for any other item. */
export function toolUseOf(item: v2.ThreadItem): { call: ToolCall; result: ToolResult } | undefined {
  const used = (
    name: string,
    args: unknown,
    content: string | ContentBlock[],
    succeeded: boolean,
  ): ReturnType<typeof toolUseOf> => ({
    call: { id: item.id, name, arguments: args },
    result: { content: typeof content === "string" ? [textBlock(content)] : content, isError: !succeeded },
  });
  switch (item.type) {
    case "commandExecution":
      return used(
        "exec_command",
        { cmd: commandOf(item) },
        item.aggregatedOutput ?? (item.exitCode === null ? item.status : ""),
        item.exitCode === 0,
      );
    case "dynamicToolCall":
      return used(item.tool, item.arguments, item.contentItems?.map(blockOfOutput) ?? [], item.success === true);
    case "fileChange":
      return used("apply_patch", { changes: item.changes }, item.status, item.status === "completed");
    case "mcpToolCall":
      return used(
        `mcp__${item.server}__${item.tool}`,
        item.arguments,
        item.result?.content.map(blockOfMcp) ?? item.error?.message ?? "",
        item.status === "completed",
      );
    case "webSearch":
      return used("web_search", { query: item.query }, "Codex does not report the results.", true);
    default:
      return undefined;
  }
}

/** A native tool's call as plugins know it, which is as Codex's hooks give it. */
export function pluginCallOf(item: v2.ThreadItem | undefined): ToolCall | undefined {
  if (item?.type === "commandExecution") return { id: item.id, name: "exec", arguments: { command: commandOf(item) } };
  return item && item.type !== "dynamicToolCall" ? toolUseOf(item)?.call : undefined;
}

/** What a completed Codex item adds to the mirror. The user's message is not among them: Codex has the projected one. */
export function mirrorMessagesOf(item: v2.ThreadItem): AgentMessage[] {
  if (item.type === "agentMessage") return [{ role: "assistant", content: [textBlock(item.text)], stopReason: "stop" }];
  const thinking = item.type === "plan" ? item.text : item.type === "reasoning" && item.summary.join("\n");
  if (thinking) return [thinkingMessage(thinking)];
  const use = toolUseOf(item);
  return use ? toolExchange(use.call, use.result) : [];
}
