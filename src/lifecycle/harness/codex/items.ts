import { textBlock, toolExchange, type AgentMessage } from "../../engine/messages.ts";
import type { v2 } from "./generated/index.ts";

/** What a completed Codex item adds to the mirror. The user's message is not among them: Codex has the projected one. */
export function mirrorMessagesOf(item: v2.ThreadItem): AgentMessage[] {
  const exchange = (name: string, args: unknown, output: string, succeeded: boolean): AgentMessage[] =>
    toolExchange({ id: item.id, name, arguments: args }, { content: [textBlock(output)], isError: !succeeded });

  switch (item.type) {
    case "agentMessage":
      return [{ role: "assistant", content: [textBlock(item.text)], stopReason: "stop" }];
    case "reasoning":
    case "plan": {
      const thinking = item.type === "plan" ? item.text : item.summary.join("\n");
      return thinking ? [{ role: "assistant", content: [{ type: "thinking", thinking }], stopReason: "stop" }] : [];
    }
    case "commandExecution": {
      const [only, ...others] = item.commandActions;
      const cmd = only?.type === "unknown" && others.length === 0 ? only.command : item.command;
      return exchange("exec_command", { cmd }, item.aggregatedOutput ?? "", item.exitCode === 0);
    }
    case "dynamicToolCall": {
      const texts = item.contentItems?.map((part) => (part.type === "inputText" ? part.text : "[not text]")) ?? [];
      return exchange(item.tool, item.arguments, texts.join("\n"), item.success === true);
    }
    case "fileChange":
      return exchange("apply_patch", { changes: item.changes }, item.status, item.status === "completed");
    case "mcpToolCall":
      return exchange(
        `${item.server}.${item.tool}`,
        item.arguments,
        JSON.stringify(item.result ?? item.error),
        !item.error,
      );
    case "webSearch":
      return exchange("web_search", { query: item.query }, "Codex does not report the results.", true);
    default:
      return [];
  }
}
