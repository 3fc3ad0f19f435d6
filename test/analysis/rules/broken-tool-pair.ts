import { call, STOPPED_TURN, TOOL_TURN } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

export default {
  triggers: {
    "a result without its call": {
      given: () => sketch({ history: TOOL_TURN, assemble: (messages) => messages.slice(2) }).turn(),
      is: "error engine",
      says: /breaks 1 tool pair: the result of call_1 has no call before it/,
      at: "context: the real text",
    },
    "a call without its result": {
      given: () => sketch({ history: TOOL_TURN, assemble: (messages) => messages.toSpliced(2, 1) }).turn(),
      is: "error engine",
      says: /the call call_1 has no result after it/,
      at: "context: read {}",
    },
  },
  nearMisses: {
    "what a stopped turn left in an imported history": {
      given: () => sketch({ history: [...STOPPED_TURN, ...TOOL_TURN] }).turn(),
    },
    "half a pair that the transcript has too": {
      given: () =>
        sketch()
          .turn("Read it", { reply: [call("call_2")] })
          .turn(),
    },
    "an imported pair that is dropped whole": {
      given: () => sketch({ history: TOOL_TURN, assemble: (messages) => messages.toSpliced(1, 2) }).turn(),
    },
  },
} satisfies RuleCases;
