import { assistant, user, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const history = [user(words(500)), assistant(words(500))];
const estimating = (estimatedTokens: number) => sketch({ history, assemble: () => ({ estimatedTokens }) }).turn();

export default {
  triggers: {
    "an estimate that is too low": {
      given: () => estimating(650),
      is: "warning engine",
      says: /estimated 650 tokens for messages that count 1,000, and the runtime added \d+ of its own/,
      at: "context: assemble",
    },
    "an estimate that is too high": {
      given: () => estimating(1400),
      is: "warning engine",
      says: /estimated 1,400 tokens for messages that count 1,000/,
      at: "context: assemble",
    },
  },
  nearMisses: {
    "the JSON of a few short messages": {
      given: () => sketch({ history: [user(words(25))], assemble: () => ({ estimatedTokens: 220 }) }).turn(),
    },
    "an estimate a quarter too low": { given: () => estimating(750) },
    "an estimate that also counts framing": { given: () => estimating(1310) },
  },
} satisfies RuleCases;
