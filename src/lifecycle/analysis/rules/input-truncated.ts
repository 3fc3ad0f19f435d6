import { formatCount } from "../../support/basics.ts";
import { summer } from "../../support/growing-lists.ts";
import { reportedTokens } from "../conversation/steps.ts";
import { atRequest } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";

const SMALLEST_WINDOW = 2000;

const toolTokens = summer((part: RequestPart) => (part.role === "tools" ? tokensOf(part) : 0));
/** Servers leave out the reasoning of earlier turns. */
const messageTokens = summer((part: RequestPart) => (["tools", "reasoning"].includes(part.role) ? 0 : tokensOf(part)));

/** Another tokenizer can count a quarter less, and a server may skip tools. Neither stops at a power of two. */
export function looksTruncated(reported: number, counted: { messages: number; tools: number }): boolean {
  const isWindowSized =
    reported >= SMALLEST_WINDOW && Math.abs(reported / 2 ** Math.round(Math.log2(reported)) - 1) < 0.002;
  const floor = isWindowSized ? (counted.messages + counted.tools) * 0.75 : counted.messages * 0.6;
  return reported < floor && counted.messages >= SMALLEST_WINDOW;
}

export const inputTruncated: Rule = {
  id: "input-truncated",
  version: 1,
  needs: ["request", "usage"],
  scope: "turn",
  check({ turn }) {
    const request = turn.requests.at(-1);
    const [reported, parts] = [reportedTokens(request), partsOf(turn)];
    if (!request || !reported || !parts) return undefined;
    const [messages, tools] = [messageTokens(parts), toolTokens(parts)];
    if (!looksTruncated(reported, { messages, tools })) return undefined;
    return {
      severity: "error",
      blame: "model",
      weight: messages + tools - reported,
      message: `The request had about ${formatCount(messages + tools)} tokens, and the model's server says that it read ${formatCount(reported)}.`,
      fix: "Raise the server's context window (for ollama, OLLAMA_CONTEXT_LENGTH), and tell Codex the same as model_context_window.",
      place: atRequest(request),
    };
  },
};
