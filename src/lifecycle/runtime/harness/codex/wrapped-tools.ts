import { blocksOf, imagesOf, textOf, type AgentMessage, type ContentBlock } from "../../../domain/engine/messages.ts";
import { isRecord } from "../../../support/values.ts";

const SHELL = "exec_command";

/** A tool's call or result in the form that OpenClaw's Codex plugin gives it in a transcript. */
export function asOpenClawMirrors(message: AgentMessage, cwd: string): AgentMessage {
  if (message.role !== "toolResult") {
    const renamed = (block: ContentBlock): ContentBlock =>
      block.type === "toolCall" && block.name === SHELL && isRecord(block.arguments)
        ? { ...block, name: "bash", arguments: { command: block.arguments.cmd, cwd } }
        : block;
    return message.role === "assistant" ? { ...message, content: blocksOf(message).map(renamed) } : message;
  }
  if (blocksOf(message).some(({ type }) => type === "toolResult")) return message;
  const { toolCallId: id } = message;
  const [name, text] = [message.toolName === SHELL ? "bash" : message.toolName, textOf(message)];
  const aliases = { toolName: name, toolCallId: id, toolUseId: id, tool_use_id: id, content: text };
  return {
    ...message,
    toolName: name,
    content: [{ type: "toolResult", id, name, text, ...aliases }, ...imagesOf(message)],
  };
}

/** A shell call as the model wrote it, without the folder that the mirror adds. */
export function asCodexCalls(message: AgentMessage): AgentMessage {
  const unwrapped = (block: ContentBlock): ContentBlock =>
    block.type === "toolCall" && block.name === "bash" && isRecord(block.arguments) && "cwd" in block.arguments
      ? { ...block, name: SHELL, arguments: { cmd: block.arguments.command } }
      : block;
  return message.role === "assistant" ? { ...message, content: blocksOf(message).map(unwrapped) } : message;
}
