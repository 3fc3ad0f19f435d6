import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const standingIn = (cause: string) =>
  sketch({ steps: { engine: { input: { standIn: { engineId: "mine", cause } } } } }).turn();

export default {
  triggers: {
    "a compact that threw": {
      given: () =>
        sketch({ setup: { host: "openclaw" }, steps: { compact: { error: "no index" } } })
          .turn()
          .compact(),
      is: "warning engine",
      says: /OpenClaw sets fixture aside: until it restarts, \/compact goes to legacy/,
      at: "step: compact",
    },
    "a compact that threw, after which the engine was asked again": {
      given: () =>
        sketch({ setup: { host: "openclaw" } })
          .turn()
          .compact({ steps: { compact: { error: "no index" } } })
          .compact(),
      is: "warning engine",
      says: /OpenClaw would then set fixture aside.*still asks it/,
      at: "step: compact",
    },
    "a turn that waited for a commit": {
      given: () => standingIn("uncommitted"),
      is: "warning engine",
      says: /legacy ran this turn in place of mine/,
      at: "step: engine",
    },
  },
  nearMisses: {
    "an assemble that threw": { given: () => sketch({ steps: { assemble: { error: "no index" } } }).turn() },
    "a maintain that threw": { given: () => sketch({ steps: { maintain: { error: "no index" } } }).turn() },
    "a hook that threw": { given: () => sketch({ hook: {}, steps: { hook: { error: "no index" } } }).turn() },
    "an engine without the markers, which is another finding": { given: () => standingIn("unmarked") },
  },
} satisfies RuleCases;
