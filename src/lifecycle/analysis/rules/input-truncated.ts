import { formatCount, sum } from "../../support/basics.ts";
import { reportedTokens } from "../conversation/steps.ts";
import { atRequest } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { partsOf } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";

const SMALLEST_WINDOW = 2000;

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
    const tools = sum(parts, (part) => (part.role === "tools" ? tokensOf(part) : 0));
    // Servers leave out the reasoning of earlier turns.
    const messages = sum(parts, (part) => (part.role === "tools" || part.role === "reasoning" ? 0 : tokensOf(part)));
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
