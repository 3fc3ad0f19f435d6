import { summary, user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inPair, inSession } from "../../support/story-files.ts";

const SECRET = "私の口座番号は1234-5678です。";
const told = { say: SECRET, usage: [900] as [number] };
const projected = (context: string, say: string) => ({
  say: `<conversation_context>\n[user]\n${context}\n</conversation_context>\n\nCurrent user request:\n${say}`,
  usage: [900] as [number],
});
const afterReset = (said: string) => sketch().turn(said).startOver();

export default {
  triggers: {
    "a reset that keeps a tail": {
      given: () => inSession(told, { reset: "new", keeps: 2 }, { say: "Hi" }),
      is: "error input",
      says: /after turn 1 keeps 2 earlier messages/,
      at: /^transcript: 私の口座/,
    },
    "the same with no turn after it": {
      given: () => inSession(told, { reset: "reset", keeps: 1 }),
      is: "error input",
      says: /keeps 1 earlier message/,
      at: /^step: command/,
    },
    "an engine's own store": {
      given: () => afterReset(SECRET).turn("Hi", { assemble: () => [user(SECRET)] }),
      is: "error engine",
      says: /1 message from before the reset after turn 1/,
      at: /^context: 私の口座/,
    },
    "an engine's summary in other words": {
      given: () =>
        afterReset("See OPS-12, OPS-13 and src/a.ts").turn("Hi", {
          assemble: () => [summary("src/a.ts is for OPS-13 and OPS-12")],
        }),
      is: "error engine",
      says: /3 facts/,
      at: /^context: src/,
    },
    "a thread that outlives the reset": {
      given: () => inPair([told, { reset: "new" }, { say: "Hi" }], [told, { ...told, say: "Hi" }]),
      is: "error codex",
      says: /the same thread/,
      at: /^step: model-turn/,
    },
    "a projection on a new thread": {
      given: () =>
        inPair([told, { reset: "new" }, { say: "Hi", pause: 900 }], [{ ...projected(SECRET, "Hi"), pause: 900 }]),
      is: "error engine",
      says: /Codex was sent 1 message/,
      at: /^step: model-turn/,
    },
  },
  nearMisses: {
    "a clean reset": { given: () => inSession(told, { reset: "new" }, told) },
    "a daily reset, which is meant to keep a tail": {
      given: () => inSession(told, { reset: "daily", keeps: 2 }, { say: "Hi" }),
    },
    "a user who says it again": {
      given: () =>
        afterReset(SECRET)
          .turn(SECRET)
          .turn("Hi", { assemble: (messages) => [summary(SECRET), ...messages] }),
    },
    "an engine's standing words, which the user once quoted": {
      given: () =>
        sketch({ assemble: () => ({ systemPromptAddition: "Answer in short sentences. Always." }) })
          .turn()
          .turn("Answer in short sentences.")
          .startOver()
          .turn(),
    },
  },
} satisfies RuleCases;
