import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const importing = (importedMessages: number) => ({ steps: { bootstrap: { output: { importedMessages } } } });

export default {
  triggers: {
    "under half imported": {
      given: () => sketch({ history: chat(20) }).turn("Hello", importing(19)),
      is: "warning engine",
      says: /imported 19 of the transcript's 40 messages/,
      at: "step: bootstrap",
    },
  },
  nearMisses: {
    "an engine that had the transcript already": {
      given: () =>
        sketch({
          history: chat(20),
          steps: {
            bootstrap: { output: { bootstrapped: false, importedMessages: 0, reason: "already bootstrapped" } },
          },
        }).turn(),
    },
    "half imported, and nothing the next time": {
      given: () =>
        sketch({ history: chat(20) })
          .turn("Hello", importing(20))
          .turn("Again", importing(0)),
    },
    "a few messages missed": { given: () => sketch({ history: chat(5) }).turn("Hello", importing(1)) },
  },
} satisfies RuleCases;
