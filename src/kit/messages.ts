import { randomUUID } from "node:crypto";
import { tokensIn } from "../lifecycle/analysis/context/messages.ts";
import { textBlock, toolExchange, type AgentMessage } from "../lifecycle/domain/engine/messages.ts";
import { countTokens as countText } from "../lifecycle/support/tokens.ts";

export { assistant, chat, user } from "../lifecycle/workflows/check/histories.ts";

/** A tool call and its result, as two messages. */
export function toolUse(name: string, given: Record<string, unknown>, result: string): AgentMessage[] {
  const call = { id: `call_${randomUUID()}`, name, arguments: given };
  return toolExchange(call, { content: [textBlock(result)], isError: false });
}

/** As the findings count: o200k_base tokens of the text and the tool calls, without images or framing. */
export function countTokens(content: string | AgentMessage[]): number {
  // Counts are kept by identity, and a test may change a message between two calls.
  return typeof content === "string" ? countText(content) : tokensIn(content.map((message) => ({ ...message })));
}
