import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const bootstrapped = (hook?: object) =>
  sketch({
    hook,
    history: chat(2),
    setup: { projection: "auto" },
    assemble: () => ({ contextProjection: { mode: "thread_bootstrap", epoch: "1" } }),
  });

export default {
  triggers: {
    "earlier projections": {
      given: () => sketch({ setup: { projection: "per-turn" }, history: chat(2) }).turns(3),
      is: "warning projection",
      says: /still holds 2 earlier projections, which add \d+ tokens/,
      at: /^request: OpenClaw assembled context/,
    },
    "a hook's block with each prompt": {
      given: () => bootstrapped({ prependContext: "Remember the house rules. ".repeat(10) }).turns(2),
      is: "warning engine",
      says: /fixture prependContext .* has it 2 times/,
      at: /^request: Remember the house rules/,
    },
  },
  nearMisses: {
    "one projection that is meant to stay": { given: () => bootstrapped().turns(3) },
    "a hook's short label": { given: () => bootstrapped({ prependContext: "[Monday]" }).turns(2) },
  },
} satisfies RuleCases;
