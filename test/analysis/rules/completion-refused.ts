import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const asking = (error) => sketch({ history: chat(2) }).compact({ steps: { llm: { error } } });

export default {
  triggers: {
    "a refusal that the engine hid": {
      given: () => asking({ name: "LlmCompleteError", message: "Not a/b", code: "LLM_COMPLETION_NOT_AUTHORIZED" }),
      is: "error input",
      says: /^OpenClaw would refuse this call too\. Not a\/b\.$/,
      at: "step: llm",
    },
  },
  nearMisses: { "a model that failed": { given: () => asking("Down").turn() } },
} satisfies RuleCases;
