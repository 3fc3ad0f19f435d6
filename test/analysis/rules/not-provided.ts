import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const error = "The model a/b is not provided by Turnscope";

export default {
  triggers: {
    "a call that failed of a gap, which counts once": {
      given: () => sketch({ history: chat(2) }).compact({ steps: { compact: { error }, llm: { error } } }),
      is: "warning turnscope",
      says: /^compact could not finish here: The model a\/b is not provided/,
      at: "step: compact",
    },
    "a gap that the engine hid": {
      given: () => sketch({ history: chat(2) }).compact({ steps: { llm: { error } } }),
      is: "warning turnscope",
      says: /^llm.complete could not finish here/,
      at: "step: llm",
    },
  },
  nearMisses: {
    "the engine's own error": { given: () => sketch({ steps: { assemble: { error: "no index" } } }).turn() },
  },
} satisfies RuleCases;
