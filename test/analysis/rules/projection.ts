import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { user } from "../../support/trials.ts";
import { assembling, CAPPED, inEpoch, onPrompt, THREE_TURNS, TWO_TURNS, type RuleTrials } from "./engines.ts";

export const PROJECTION: RuleTrials = {
  "projection-loss": {
    triggers: [
      {
        engine: "",
        setup: CAPPED,
        history: chat(8),
        is: "warning projection",
        says: /^Of 9\d\d assembled tokens, the projection left out \d messages/,
        at: "Review 1",
      },
      {
        engine: assembling(`[{ role: "compactionSummary", summary: "Much was said. ".repeat(150) }]`),
        setup: CAPPED,
        is: "error projection",
        says: /cut 1 message short, a summary among them/,
        at: "Much was said.",
      },
    ],
    nearMiss: { engine: "", setup: CAPPED, history: chat(6) },
  },
  "contextless-thread": {
    triggers: [
      {
        engine: inEpoch("1"),
        setup: CAPPED,
        history: [user(["one ", "two ", "six "].map((word) => ({ type: "text", text: word.repeat(400) })))],
        is: "error projection",
        says: /began with the prompt alone, although 1 message/,
        at: "request",
      },
    ],
    nearMiss: { engine: inEpoch("1"), history: chat(1), steps: TWO_TURNS },
  },
  "thread-churn": {
    triggers: [
      {
        engine: inEpoch("messages.length + 1"),
        steps: [...THREE_TURNS, "The fourth question"],
        is: "warning engine",
        says: /^3 turns in a row began a new thread/,
        at: "thread",
      },
      {
        steps: [
          "The first question",
          ({ store }) => store.bind({ ...store.state.binding, threadId: "019b0000-0000-7000-8000-000000000000" }),
          "The second question",
        ],
        is: "warning codex",
        says: /with the epoch, fingerprint and tools unchanged/,
        at: "thread",
      },
    ],
    nearMiss: { engine: inEpoch("messages.length < 4 ? 1 : 2"), steps: [...THREE_TURNS, "The fourth question"] },
  },
  "accumulating-context": {
    triggers: [
      {
        setup: { engine: "sliding-window" },
        history: chat(2),
        steps: THREE_TURNS,
        is: "warning projection",
        says: /still holds 2 earlier projections, which add \d+ tokens/,
      },
      {
        register: onPrompt(`{ prependContext: "Remember the house rules. ".repeat(10) }`),
        setup: { projection: "thread-bootstrap" },
        engine: inEpoch("1"),
        steps: TWO_TURNS,
        is: "warning engine",
        says: /fixture prependContext .* has it 2 times/,
        at: "Remember the house rules.",
      },
    ],
    nearMiss: { engine: inEpoch("1"), history: chat(2), steps: THREE_TURNS },
  },
  "instruction-not-delivered": {
    triggers: [
      {
        engine: assembling("messages", `{ systemPromptAddition: "Cite the summary" }`),
        register: onPrompt(`{ systemPrompt: "Talk like a pirate" }`),
        is: "error engine",
        says: /took the place of the engine's systemPromptAddition, “Cite the summary”/,
        at: "Talk like a pirate",
      },
    ],
    nearMiss: { engine: assembling("messages", "{ systemPromptAddition: prompt }"), steps: TWO_TURNS },
  },
};
