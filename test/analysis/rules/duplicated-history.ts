import { assistant, user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

export default {
  triggers: {
    "a message sent twice": {
      given: () =>
        sketch({
          history: [user("Delete the cache"), assistant("Done.")],
          assemble: (messages) => [messages[0], ...messages],
        }).turn(),
      is: "error engine",
      says: /“Delete the cache”, 2 times for 1 in the transcript/,
      at: "context: Delete the cache",
    },
  },
  nearMisses: {
    "a message that was said twice": {
      given: () =>
        sketch({
          history: [user("Go on"), assistant("Done."), user("Go on"), assistant("Done.")],
          assemble: (messages) => structuredClone(messages),
        }).turn(),
    },
  },
} satisfies RuleCases;
