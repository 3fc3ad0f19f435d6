import { sum } from "../../support/basics.ts";
import { fullTextOf, type AgentMessage } from "./messages.ts";

const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;

/** Counts bytes rather than characters, which would be several times too low for Japanese or Chinese. */
export function estimateTokens(messages: AgentMessage[]): number {
  const tokensOf = (message: AgentMessage): number => Buffer.byteLength(fullTextOf(message)) / BYTES_PER_TOKEN;
  return sum(messages, (message) => Math.ceil(tokensOf(message)) + TOKENS_PER_MESSAGE);
}
