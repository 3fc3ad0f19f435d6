import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { STOPPED_TURN, summary } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const setup = { projection: "per-turn", tokenBudget: 2000 } as const;

export default {
  triggers: {
    "messages over the cap": {
      given: () => sketch({ setup, history: chat(8) }).turn(),
      is: "warning projection",
      says: /^Of 9\d\d assembled tokens, the projection left out \d messages/,
      at: /^context: Review 1:/,
    },
    "a summary cut short": {
      given: () => sketch({ setup, assemble: () => [summary("Much was said. ".repeat(150))] }).turn(),
      is: "error projection",
      says: /cut 1 message short, a summary among them/,
      at: /^context: Much was said/,
    },
  },
  nearMisses: {
    "messages under the cap": { given: () => sketch({ setup, history: chat(6) }).turn() },
    "half a tool pair, which no item can hold": { given: () => sketch({ history: STOPPED_TURN }).turn() },
  },
} satisfies RuleCases;
