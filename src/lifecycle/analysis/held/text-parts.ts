import { fullTextOf, isAbandoned, isSummary, type AgentMessage } from "../../domain/engine/messages.ts";
import { printOf } from "../../domain/sized.ts";
import type { TokenGroup } from "../../domain/views/token-groups.ts";
import { prefilterOf } from "../../support/lazy-list.ts";
import { countTokens } from "../../support/tokens.ts";
import type { Part, Stretch } from "./context.ts";

/** A part whose text is at hand. */
export const textPart = (
  layer: TokenGroup,
  role: string,
  text: string,
  more?: Pick<Part, "tool" | "callId">,
): Part => ({
  ...more,
  source: role === "toolResult" ? "tool-result" : layer,
  layer,
  isSummary: layer.endsWith("summary"),
  isReply: layer === "prompt" && role === "assistant",
  role,
  text,
  get tokens() {
    return countTokens(text);
  },
  key: printOf(text.trim()),
});

export const stretchOfParts = (parts: Part[], placeAt: Stretch["placeAt"]): Stretch => ({
  length: parts.length,
  partsAt: (index) => parts.slice(index, index + 1),
  placeAt,
});

export function stretchOfMessages(messages: AgentMessage[], layer: TokenGroup, placeAt: Stretch["placeAt"]): Stretch {
  const made: Part[][] = [];
  function partsOf(message: AgentMessage | undefined): Part[] {
    if (!message || message.excludeFromContext || isAbandoned(message)) return [];
    const own = layer === "assembly" && isSummary(message) ? "engine-summary" : layer;
    return [textPart(own, message.role, fullTextOf(message), { tool: message.toolName, callId: message.toolCallId })];
  }
  const partsAt = (index: number): Part[] => (made[index] ??= partsOf(messages[index]));
  return { length: messages.length, partsAt, placeAt, prefilter: prefilterOf(messages) };
}
