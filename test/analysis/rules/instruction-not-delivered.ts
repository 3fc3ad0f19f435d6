import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const assemble = () => ({ systemPromptAddition: "Cite the summary" });

export default {
  triggers: {
    "an addition that Codex did not send": {
      given: () =>
        sketch({
          assemble,
          request: (body) => ({ ...body, input: body.input.filter((item) => !JSON.stringify(item).includes("Cite")) }),
        }).turn(),
      is: "error codex",
      says: /from systemPromptAddition, “Cite the summary”, are not in the request/,
      at: "instructions: Cite the summary",
    },
    "an addition that a hook replaced": {
      given: () => sketch({ assemble, hook: { systemPrompt: "Talk like a pirate" } }).turn(),
      is: "error engine",
      says: /took the place of the engine's systemPromptAddition, “Cite the summary”/,
      at: "instructions: Talk like a pirate",
    },
  },
  nearMisses: {
    "an addition that changes with each turn": {
      given: () => sketch({ assemble: (_messages, { prompt }) => ({ systemPromptAddition: prompt }) }).turns(2),
    },
    "a hook that repeats the addition": {
      given: () => sketch({ assemble, hook: { systemPrompt: "Cite the summary, like a pirate" } }).turn(),
    },
  },
} satisfies RuleCases;
