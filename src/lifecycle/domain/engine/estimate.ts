import { sum } from "../../support/basics.ts";
import { estimateTokensOf } from "../../support/estimate.ts";
import { onceIfImmutable } from "../../support/snapshot.ts";
import { fullTextOf, type AgentMessage } from "./messages.ts";

const TOKENS_PER_MESSAGE = 4;

const tokensOf = onceIfImmutable((message: AgentMessage) => estimateTokensOf(fullTextOf(message)) + TOKENS_PER_MESSAGE);

export const estimateTokens = (messages: AgentMessage[]): number => sum(messages, tokensOf);
