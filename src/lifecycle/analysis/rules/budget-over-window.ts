import { CODEX_REPORTED_SHARE, DEFAULT_CONTEXT_WINDOW } from "../../domain/projection/limits.ts";
import { formatCount } from "../../support/basics.ts";
import type { Turn } from "../conversation/conversation.ts";
import { atStep } from "../findings/links.ts";
import { windowOf } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";

/** With no budget configured, a turn gets the window that was last reported. */
function defaultBudgetOf(turn: Turn): number {
  let earlier = turn.turnBefore;
  while (earlier && !windowOf(earlier)) earlier = earlier.turnBefore;
  return (earlier && windowOf(earlier)) ?? DEFAULT_CONTEXT_WINDOW;
}

export const budgetOverWindow: Rule = {
  id: "budget-over-window",
  version: 1,
  needs: ["assembly"],
  scope: "turn",
  check({ turn, input: { setup } }) {
    const [budget, window] = [setup.tokenBudget, windowOf(turn)];
    if (!window || Math.floor(budget * CODEX_REPORTED_SHARE) <= window || budget === defaultBudgetOf(turn))
      return undefined;
    return {
      severity: "warning",
      blame: "input",
      message: `The budget of ${formatCount(budget)} tokens is larger than the window of ${setup.model}, which is ${formatCount(window)}.`,
      fix: `Set contextTokens to at most ${formatCount(window)}, or leave it out. The engine waits for a size at which the model has long refused the request.`,
      place: atStep(turn.last("assemble") ?? turn.root),
    };
  },
};
