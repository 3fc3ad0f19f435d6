import { outlineOf, textBlock, textOf, userMessageOf, type AgentMessage } from "../engine/messages.ts";
import { evidentCommand } from "./commands.ts";

// What OpenClaw writes into a transcript that is no part of any turn.

const GATEWAY = { provider: "openclaw", model: "gateway-injected" };
export const RUN_FAILED = "run-failed-before-reply";
export const THREAD_COMPACTED = "openclaw.context-compaction";

/** One that could be taken for a sentence is marked. */
export const commandMessage = (text: string): AgentMessage => ({
  ...userMessageOf(text, [], Date.now()),
  ...(!evidentCommand(text) && { isCommand: true }),
});

export function commandReply(text: string): AgentMessage {
  return { role: "assistant", content: [textBlock(text)], stopReason: "stop", ...GATEWAY, timestamp: Date.now() };
}

export function threadCompactedMessage(threadId: string | undefined): AgentMessage {
  return {
    role: "custom",
    customType: THREAD_COMPACTED,
    content: "Codex compacted its thread.",
    excludeFromContext: true,
    details: { backend: "codex-app-server", threadId },
    timestamp: Date.now(),
  };
}

export const isCommandReply = ({ model }: AgentMessage): boolean => model === GATEWAY.model;

export const isCommandMessage = (message: AgentMessage): boolean =>
  isCommandReply(message) ||
  (message.role === "user" && (message.isCommand === true || evidentCommand(textOf(message)) !== undefined));

export const withoutCommands = (messages: AgentMessage[]): AgentMessage[] =>
  messages.filter((message) => !isCommandMessage(message));

/** What a turn that failed leaves behind. */
export const isEmptyReply = (message: AgentMessage): boolean =>
  message.role === "assistant" && outlineOf(message).isEmpty;
