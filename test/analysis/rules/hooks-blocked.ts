import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

export default {
  triggers: {
    "a hook without access": {
      given: () => sketch({ hook: {} }),
      is: "warning engine",
      says: /would not run fixture's before_prompt_build/,
      at: "step: load-plugin",
    },
  },
  nearMisses: {
    "a hook with access": { given: () => sketch({ hook: {}, manifest: { allowConversationAccess: true } }).turn() },
    "a hook that needs none": { given: () => sketch({ registration: { hooks: ["after_tool_call"] } }).turn() },
  },
} satisfies RuleCases;
