import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const returns = { ok: true, compacted: false, reason: "under target", result: { tokensBefore: 70 } };
const decliningAfter = (history: object[]) =>
  sketch({ history, setup: { tokenBudget: 2000 } })
    .turn()
    .compact({ returns });

export default {
  triggers: {
    "a refusal over the usable budget": {
      given: () => decliningAfter(chat(10)),
      is: "warning engine",
      says: /“under target”.* 1,\d{3} tokens, 70 by its own count, against a usable budget of 1,000/,
      at: "step: compact",
    },
  },
  nearMisses: {
    "a refusal under it": { given: () => decliningAfter(chat(7)) },
  },
} satisfies RuleCases;
