import { formatCount, sum } from "../../support/basics.ts";
import { growingSum } from "../../support/growing-lists.ts";
import { bodyOf, reportedTokens } from "../conversation/steps.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atRequest, atStep } from "../findings/links.ts";
import { additionsIn } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";
import { sizedCallsIn } from "../findings/spending.ts";
import { isRequestOf } from "../held/evidence.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";

const SMALLEST_WINDOW = 2000;
const FIX_FOR_OLLAMA =
  "Raise the model's contextTokens in models.providers, which ollama is given as num_ctx, or lower the token budget.";
const FIX =
  "Raise the server's context window (for ollama, OLLAMA_CONTEXT_LENGTH), and tell Codex the same as model_context_window.";

const isWindowSized = (tokens: number): boolean =>
  tokens >= SMALLEST_WINDOW && Math.abs(tokens / 2 ** Math.round(Math.log2(tokens)) - 1) < 0.002;

/** Servers leave out the reasoning of earlier turns. */
const messageTokens = growingSum((part: RequestPart) =>
  ["tools", "reasoning"].includes(part.role) ? 0 : tokensOf(part),
);

/** Another tokenizer can count a quarter less, and a server may skip tools. Neither stops at a power of two. */
export function looksTruncated(reported: number, counted: { messages: number; tools: number }): boolean {
  const floor = isWindowSized(reported) ? (counted.messages + counted.tools) * 0.75 : counted.messages * 0.6;
  return reported < floor && counted.messages >= SMALLEST_WINDOW;
}

function inRequest({ turn }: TurnEvidence): Hit | undefined {
  const request = turn.requests.at(-1);
  const [reported, parts] = [reportedTokens(request), partsOf(turn)];
  if (!request || !reported || !parts) return undefined;
  const [messages, tools] = [
    messageTokens(parts),
    sum(additionsIn(parts), (part) => (part.role === "tools" ? tokensOf(part) : 0)),
  ];
  if (!looksTruncated(reported, { messages, tools })) return undefined;
  return {
    severity: "error",
    blame: "model",
    weight: messages + tools - reported,
    message: `The request had about ${formatCount(messages + tools)} tokens, and the model's server says that it read ${formatCount(reported)}.`,
    fix: request.input.api === "ollama" ? FIX_FOR_OLLAMA : FIX,
    place: atRequest(request),
  };
}

/** Without the request, it shows as a count that stays at a window's size while the conversation grows. */
function inUsage({ turn }: TurnEvidence): Hit | undefined {
  const last = sizedCallsIn(turn).at(-1);
  if (!last || !isWindowSized(last.tokens)) return undefined;
  const request = turn.requests.findLast((step) => isRequestOf(last, step));
  if (request && bodyOf(request)) return undefined;
  const earlier = [turn.turnBefore, turn.turnBefore?.turnBefore].map(
    (each) => each && sizedCallsIn(each).at(-1)?.tokens,
  );
  if (!earlier.every((tokens) => tokens === last.tokens)) return undefined;
  return {
    severity: "error",
    blame: "model",
    message: `The model's server says that it read ${formatCount(last.tokens)} tokens in three turns running, while the conversation grew.`,
    fix: FIX,
    place: atStep(request ?? turn.root),
  };
}

const id = "input-truncated";
export const inputTruncated: Rule[] = [
  { id, version: 2, needs: ["request", "usage"], scope: "turn", check: inRequest },
  { id, version: 2, needs: ["usage"], scope: "turn", check: inUsage },
];
