import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const counting = (_messages, { turn }) => ({ systemPromptAddition: `Turn ${turn}` });

export default {
  triggers: {
    "an addition that changes": {
      given: () => sketch({ assemble: counting }).turns(2),
      is: "warning engine",
      says: /^systemPromptAddition changed with no compaction since the turn before; Codex's thread only grows/,
      at: "instructions: assemble",
    },
    "an old message that changes": {
      given: () =>
        sketch({
          history: chat(2),
          assemble: (messages, { turn }) => messages.with(0, user(`Seen ${turn} times`)),
        }).turns(2),
      is: "warning engine",
      says: /^Message 1 of the assembly changed to user “Seen 2 times”.* \d+ tokens of the previous request could not be reused/,
      at: "request-diff: request",
    },
    "a window that slides": {
      given: () => sketch({ history: chat(2), assemble: (messages) => messages.slice(-4) }).turns(2),
      is: "warning engine",
      says: /^The request changed in “.+” with no compaction/,
      at: "request-diff: request",
    },
  },
  nearMisses: {
    "an addition that stays": {
      given: () => sketch({ history: chat(2), assemble: () => ({ systemPromptAddition: "Be brief" }) }).turns(2),
    },
    "a change after a compaction": {
      given: () =>
        sketch({ history: chat(2), assemble: counting })
          .turn()
          .compact()
          .turn(),
    },
  },
} satisfies RuleCases;
