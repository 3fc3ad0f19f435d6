import { user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inRollout } from "../../support/story-files.ts";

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
    "a projection in a rollout that ends in the prompt": {
      given: () =>
        inRollout({
          say: `<conversation_context>\n[user]\n次へ\n</conversation_context>\n\nCurrent user request:\n次へ`,
        }),
      is: "warning engine",
      says: /“次へ” reached the model twice/,
      at: /^transcript: <conv/,
    },
  },
  nearMisses: {
    "a prompt that was sent again, in a rollout": {
      given: () =>
        inRollout(
          { say: "Go" },
          { say: `<conversation_context>\n[user]\nGo\n</conversation_context>\n\nCurrent user request:\nGo` },
        ),
    },
    "a message that only mentions it": { given: () => endingIn("Never say Go on again") },
    "the retry of a failed turn": {
      given: () => sketch().turn("Go on").turn("Go on", { ends: "failed" }).turn("Go on"),
      turns: ["completed", "failed", "completed"],
    },
  },
} satisfies RuleCases;
