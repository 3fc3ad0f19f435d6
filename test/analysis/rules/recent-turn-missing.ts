import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { summary } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

export default {
  triggers: {
    "the newest exchange cut": {
      given: () => sketch({ history: chat(2), assemble: (messages) => messages.slice(0, 2) }).turn(),
      is: "error engine",
      says: /^The assembly of 2 messages lacks the previous exchange, which began “Review 2/,
      at: /^context: Review 2/,
    },
    "an assembly that is stuck": {
      given: () => sketch({ assemble: (messages) => messages.slice(0, 2) }).turns(3),
      is: "error engine",
      says: /has not changed since the turn before, and lacks the previous exchange/,
      at: "context: Question 2",
    },
  },
  nearMisses: {
    "the oldest exchange cut": {
      given: () => sketch({ history: chat(2), assemble: (messages) => messages.slice(-2) }).turn(),
    },
    "a new summary in its place": {
      given: () => sketch({ history: chat(2), assemble: () => [summary("Two reviews")] }).turn(),
    },
  },
} satisfies RuleCases;
