import { sum } from "../../support/basics.ts";
import { onceIfSettled } from "../../support/snapshot.ts";
import { fullTextOf, type AgentMessage } from "./messages.ts";

const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;

/** Counts bytes rather than characters, which would be several times too low for Japanese or Chinese. */
const tokensOf = onceIfSettled(
  (message: AgentMessage) => Math.ceil(Buffer.byteLength(fullTextOf(message)) / BYTES_PER_TOKEN) + TOKENS_PER_MESSAGE,
);

export const estimateTokens = (messages: AgentMessage[]): number => sum(messages, tokensOf);
