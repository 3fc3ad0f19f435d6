import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const pins = ["OPS-1001", "never said"];

export default {
  triggers: {
    "a text that the engine's compaction dropped": {
      given: () =>
        sketch({ history: chat(3) })
          .turn()
          .compact()
          .turn(),
      pins,
      is: "warning engine",
      says: /“OPS-1001” has not reached the model since the engine's compaction after turn 1/,
      at: "pins: turn",
    },
    "a text that Codex's compaction dropped": {
      given: () =>
        sketch({ history: chat(3) })
          .turn()
          .compactThread()
          .turn(),
      pins,
      is: "warning codex",
      says: /since Codex's compaction after turn 1/,
      at: "pins: turn",
    },
    "a text that the projection left out": {
      given: () => sketch({ history: chat(8), setup: { projection: "per-turn", tokenBudget: 2000 } }).turn(),
      pins,
      is: "warning projection",
      says: /since project in turn 1/,
      at: "pins: turn",
    },
    "a text from before /new": {
      given: () =>
        sketch({ history: chat(3) })
          .turn()
          .startOver()
          .turn(),
      pins,
      is: "warning input",
      says: /since \/new after turn 1/,
      at: "pins: turn",
    },
  },
  nearMisses: {
    "a text that the summary keeps": {
      given: () =>
        sketch({ history: chat(3) })
          .turn()
          .compact({ summary: "The ticket is OPS-1001." })
          .turn(),
      pins,
    },
    "a loss that no request has shown yet": {
      given: () =>
        sketch({ history: chat(3) })
          .turn()
          .compact(),
      pins,
    },
  },
} satisfies RuleCases;
