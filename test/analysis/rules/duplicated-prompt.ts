import { user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const endingIn = (text: string) => sketch({ assemble: (messages) => [...messages, user(text)] }).turn("Go on");

export default {
  triggers: {
    "a stamped copy": {
      given: () => endingIn("[Mon 09:00] Go on"),
      is: "warning engine",
      says: /reaches the model twice/,
      at: "context: [Mon 09:00] Go on",
    },
    "a bare copy": {
      given: () => endingIn("Go on"),
      is: "warning engine",
      says: /Turnscope removes that copy, but OpenClaw would send both/,
      at: "context: Go on",
    },
  },
  nearMisses: {
    "a message that only mentions it": { given: () => endingIn("Never say Go on again") },
    "the retry of a failed turn": {
      given: () => sketch().turn("Go on").turn("Go on", { ends: "failed" }).turn("Go on"),
      turns: ["completed", "failed", "completed"],
    },
  },
} satisfies RuleCases;
