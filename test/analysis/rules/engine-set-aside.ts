import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

export default {
  triggers: {
    "an engine that threw": {
      given: () => sketch({ steps: { maintain: { error: "no index" } } }).turn(),
      is: "warning engine",
      says: /OpenClaw would set fixture aside when maintain threw/,
      at: "step: maintain",
    },
  },
  nearMisses: {
    "a hook that threw": { given: () => sketch({ hook: {}, steps: { hook: { error: "no index" } } }).turn() },
  },
} satisfies RuleCases;
