import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { summary } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const setup = { projection: "per-turn", tokenBudget: 2000 } as const;
const summaryBefore = (history: object[]) =>
  sketch({ setup, history, assemble: (messages) => [summary("What came before"), ...messages] }).turn();

export default {
  triggers: {
    "a summary before what was cut": {
      given: () => summaryBefore(chat(8)),
      is: "warning projection",
      says: /OpenClaw would cut the oldest text/,
      at: "context: What came before",
    },
  },
  nearMisses: {
    "a summary with room for all": { given: () => summaryBefore(chat(6)) },
  },
} satisfies RuleCases;
