import type { AssembleResult } from "../../domain/engine/contract.ts";
import { fullTextOf, toolCallsOf, type AgentMessage, type Outline } from "../../domain/engine/messages.ts";
import { sum } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { sharedLength } from "../../support/growing-lists.ts";
import { countTokens } from "../../support/tokens.ts";
import type { Turn } from "../conversation/conversation.ts";

// What the rules ask of messages. A source hands out the same object turn after turn, so each is worked on once.

export const wordsOf = derived((message: AgentMessage) => fullTextOf(message));

/** Engines rebuild messages and give them no ids, so they are known by their content. */
export const keyOf = derived((message: AgentMessage) => {
  const ids = [message.toolCallId ?? "", ...toolCallsOf(message).map(({ id }) => id)];
  return `${message.role} ${ids.join()} ${wordsOf(message)}`;
});

const tokensOfMessage = derived((message: AgentMessage) =>
  message.excludeFromContext ? 0 : countTokens(wordsOf(message)),
);
export const tokensIn = (messages: AgentMessage[]): number => sum(messages, tokensOfMessage);

export const isEmptyUtterance = ({ role, isEmpty }: Outline): boolean =>
  isEmpty && (role === "user" || role === "assistant");

export const startsWith = (list: AgentMessage[], start: AgentMessage[]): boolean =>
  sharedLength(list, start) === start.length;

export function tally(keys: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

export const additionOf = (assembly: AssembleResult): string => assembly.systemPromptAddition?.trim() ?? "";

/** What the projection was given: the assembly, the user's edit of it or, without one, the history. */
export const projectedIn = ({ assembly, history }: Turn): AgentMessage[] => assembly?.messages ?? history;
