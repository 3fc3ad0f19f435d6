import { user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const askedTwice = (assemble) => sketch({ assemble }).turn("Again?", { ends: "unsent" }).turn("Again?");

export default {
  triggers: {
    "another addition": {
      given: () => askedTwice((_messages, { turn }) => ({ systemPromptAddition: `Call ${turn}` })),
      is: "error engine",
      says: /a different systemPromptAddition/,
      at: "step: assemble",
    },
    "another message": {
      given: () => askedTwice((_messages, { turn }) => [user(`Call ${turn}`)]),
      is: "error engine",
      says: /a different message 1/,
      at: "context: Call 2",
    },
  },
  nearMisses: {
    "an addition that follows the prompt": {
      given: () => askedTwice((_messages, { prompt }) => ({ systemPromptAddition: prompt })),
      turns: ["interrupted", "completed"],
    },
  },
} satisfies RuleCases;
