import { assistant, user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

export default {
  triggers: {
    "a prompt stored on each retry": {
      given: () =>
        inSession(
          times(3, () => ({ say: "送って", sentAt: 5, fails: "529" })),
          { say: "送って", sentAt: 5 },
        ),
      is: "error input",
      says: /stored 4 times, once for each retry after “529”/,
      at: "transcript: 送って",
    },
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
    "a prompt that a file has twice": {
      given: () => inSession({ say: "Pay", sentAt: 1 }, { say: "Next", sentAt: 2 }, { say: "Pay", sentAt: 1 }),
      is: "error input",
      says: /prompt of turn 1 a second time/,
      at: /^transcript: Pay/,
    },
  },
  nearMisses: {
    "a person who tries again": {
      given: () =>
        inSession(
          times(3, () => ({ say: "Hello?", fails: "529" })),
          { say: "Hello?" },
        ),
      turns: ["failed", "failed", "failed", "completed"],
    },
    "other words of the same length at the same time": {
      given: () => inSession({ say: "Pay", sentAt: 1 }, { say: "Hello", sentAt: 2 }, { say: "Buy", sentAt: 1 }),
    },
    "the same words at another time, and a retry": {
      given: () => inSession({ say: "Pay", sentAt: 1 }, { say: "Pay", sentAt: 2 }, { say: "Pay", sentAt: 2 }),
    },
    "a message that was said twice": {
      given: () =>
        sketch({
          history: [user("Go on"), assistant("Done."), user("Go on"), assistant("Done.")],
          assemble: (messages) => structuredClone(messages),
        }).turn(),
    },
  },
} satisfies RuleCases;
