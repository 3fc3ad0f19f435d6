import { parsePrompt } from "../../domain/projection/format.ts";
import { withoutTrailingPrompt } from "../../domain/projection/text.ts";
import { formatCount, plural } from "../../support/basics.ts";
import { projectedIn, tokensIn, wordsOf } from "../context/messages.ts";
import { atRequest, atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { partsOf } from "../requests/parts.ts";

export const contextlessThread: Rule = {
  id: "contextless-thread",
  version: 1,
  needs: ["assembly", "host"],
  scope: "turn",
  check({ turn, input: { prompt } }) {
    const { projection, requests } = turn;
    const thread = turn.last("thread");
    if (!thread || !projection || thread.output?.action !== "started") return undefined;
    const context = withoutTrailingPrompt(projectedIn(turn), prompt).filter(
      (message) => !message.excludeFromContext && wordsOf(message).trim() !== "",
    );
    const [request] = requests;
    const hasContext =
      (request && partsOf(turn, request))?.some(({ source }) => !["runtime", "addition", "prompt"].includes(source)) ??
      (projection.items.length > 0 || parsePrompt(projection.promptText) !== undefined);
    if (context.length === 0 || hasContext) return undefined;
    return {
      severity: "error",
      blame: "projection",
      message: `A new thread began with the prompt alone, although ${plural(context.length, "message")} (${formatCount(tokensIn(context))} tokens) had been assembled for it.`,
      fix: "Raise the budget so that the newest messages fit the projection, then start a new thread with a new epoch.",
      place: request ? atRequest(request) : atStep(thread),
    };
  },
};
