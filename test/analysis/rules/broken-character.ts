import { assistant, result, user } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inSession } from "../../support/story-files.ts";

const WHOLE = "Good 😀";
const HALF = WHOLE.slice(0, -1);

export default {
  triggers: {
    "half an emoji in the assembly": {
      given: () => sketch({ assemble: () => [user(HALF)] }).turn(),
      is: "warning engine",
      says: /^Message 1 of the assembly has half a character.*“Good �”/,
      at: /^context: Good/,
    },
    "half an emoji in the addition": {
      given: () => sketch({ assemble: () => ({ systemPromptAddition: HALF }) }).turn(),
      is: "warning engine",
      says: /^The text of systemPromptAddition has half a character/,
      at: "step: before_prompt_build",
    },
    "half an emoji from a hook": {
      given: () => sketch({ hook: { prependContext: HALF } }).turn(),
      is: "warning engine",
      says: /^What a hook put around the prompt has half a character/,
      at: "step: before_prompt_build",
    },
    "half an emoji from a tool": {
      given: () =>
        sketch({
          steps: {
            "model-turn": {
              children: [{ kind: "tool-call", input: { name: "recall" }, output: result("call_1", HALF) }],
            },
          },
        }).turn(),
      is: "warning engine",
      says: /^The result of recall has half a character/,
      at: "step: tool-call",
    },
    "half an emoji in the prompt": {
      given: () => sketch().turn(HALF),
      is: "info input",
      says: /^The prompt has half a character/,
      at: "step: turn",
    },
    "half a character in a file": {
      given: () => inSession({ say: "Cut \ud83d" }),
      is: "info input",
      says: /A user message/,
      at: /^transcript: Cut/,
    },
  },
  nearMisses: {
    "a whole one in a file": { given: () => inSession({ say: "Whole 😀" }) },
    "a whole emoji": { given: () => sketch({ assemble: () => [user(WHOLE)] }).turn(WHOLE) },
    "a half that the transcript has too": { given: () => sketch({ history: [user(HALF), assistant("Yes.")] }).turn() },
  },
} satisfies RuleCases;
