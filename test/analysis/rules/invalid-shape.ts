import { assistant, STOPPED_TURN, TOOL_TURN, user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const failingWith = (error) => sketch({ steps: { assemble: { error } } }).turn();

export default {
  triggers: {
    "an empty message": {
      given: () => sketch({ assemble: () => [user("Hello"), assistant("")] }).turn(),
      is: "error engine",
      says: /has 1 empty message that the transcript does not/,
      at: "context: ",
    },
    "an unknown role": {
      given: () => sketch({ assemble: () => [{ role: "system", content: "Be brief" }] }).turn(),
      is: "error engine",
      says: /^Message 1 of the assembly has the unknown role “system”/,
      at: "context: Be brief",
    },
    "a result against the contract": {
      given: () =>
        failingWith({ name: "InvalidResultError", message: "assemble returned an invalid result: messages" }),
      is: "error engine",
      says: /^assemble returned an invalid result: messages\.$/,
      at: "step: assemble",
    },
  },
  nearMisses: {
    "what a stopped turn left in an imported history": {
      given: () => sketch({ history: [...STOPPED_TURN, ...TOOL_TURN] }).turn(),
    },
    "an empty reply that the transcript has too": { given: () => sketch().turn("Hello", { reply: "" }).turn() },
    "a call that only threw": { given: () => failingWith("no index") },
    "an imported tool call, which has no words": { given: () => sketch({ history: TOOL_TURN }).turn() },
  },
} satisfies RuleCases;
