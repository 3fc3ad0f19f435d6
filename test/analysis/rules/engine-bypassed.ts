import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

export default {
  triggers: {
    "an engine without commitTurn": {
      given: () => sketch({ methods: ["assemble", "ingest", "compact"] }).turns(2),
      is: "warning engine",
      says: /would run legacy in place of fixture.* lacks commitTurn\.$/,
      at: "step: load-plugin",
    },
    "an engine that declares half": {
      given: () => sketch({ info: { transcriptSemantics: { currentTurnFence: "before-current-turn-entry-v1" } } }),
      is: "warning engine",
      says: /lacks transcriptSemantics\.turnAdvancementIdempotency\.$/,
      at: "step: load-plugin",
    },
  },
  nearMisses: {
    "an engine that lacks only other methods": { given: () => sketch({ methods: ["assemble", "commitTurn"] }).turn() },
  },
} satisfies RuleCases;
