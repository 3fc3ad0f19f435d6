import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const budget = (tokenBudget: number, contextWindow: number) => ({ setup: { tokenBudget }, contextWindow });

export default {
  triggers: {
    "a budget for a larger model": {
      given: () => sketch(budget(1_000_000, 258_400)).turn(),
      is: "warning input",
      says: /1,000,000 tokens is larger .* 258,400/,
      at: /^step: assemble/,
    },
  },
  nearMisses: {
    "the default, before the window is known": {
      given: () => sketch().turn("Hi", budget(258_400, 32_000)).turn("Hi", budget(32_000, 32_000)),
    },
    "the default, after a change to a smaller model": {
      given: () => sketch().turn("Hi", budget(258_400, 400_000)).turn("Hi", budget(400_000, 32_000)),
    },
    "the whole window, of which Codex reports a part": { given: () => sketch(budget(272_000, 258_400)).turn() },
  },
} satisfies RuleCases;
