import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

export default {
  triggers: {
    "an asynchronous register": {
      given: () => sketch({ registration: { asynchronous: true } }),
      is: "warning engine",
      says: /would not wait for fixture's register, which returns a promise/,
      at: "step: load-plugin",
    },
    "a plugin without a schema": {
      given: () => sketch({ manifest: { hasConfigSchema: false } }),
      is: "info engine",
      says: /without an openclaw\.plugin\.json that has a configSchema/,
      at: "step: load-plugin",
    },
  },
  nearMisses: {
    "a recording that does not say whether there was a schema": {
      given: () => sketch({ manifest: { hasConfigSchema: undefined } }).turn(),
    },
  },
} satisfies RuleCases;
