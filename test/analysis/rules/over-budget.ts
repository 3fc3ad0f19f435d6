import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { assistant, user, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const setup = { tokenBudget: 2000 };

export default {
  triggers: {
    "an assembly over the budget": {
      given: () => sketch({ setup, history: chat(20) }).turn(),
      is: "error engine",
      says: /come to 2,\d{3} tokens, over the budget of 2,000/,
      at: "context: assemble",
    },
    "an assembly over what is usable": {
      given: () => sketch({ setup, history: chat(12) }).turn(),
      is: "warning engine",
      says: /over the 1,000 that are usable/,
      at: "context: assemble",
    },
    "an exchange that cannot fit": {
      given: () => sketch({ setup, history: [user("Tell me all"), assistant(words(1500))] }).turn(),
      is: "warning input",
      says: /over the 1,000 that are usable/,
      at: "context: assemble",
    },
    "a history that an engine passes on, and leaves to the runtime": {
      given: () => sketch({ setup, info: { ownsCompaction: false }, history: chat(20) }).turn(),
      is: "warning input",
      says: /come to 2,\d{3} tokens, over the budget of 2,000/,
      at: "context: assemble",
    },
    "what such an engine adds to a history that fits": {
      given: () =>
        sketch({ setup, info: { ownsCompaction: false }, history: chat(2) }).turn("Go on", {
          assemble: (messages) => [user(words(2000)), ...messages],
        }),
      is: "error engine",
      says: /over the budget of 2,000/,
      at: "context: assemble",
    },
    "a budget that is too small for the plugin's instructions": {
      given: () => sketch({ setup, lacks: ["usage"], assemble: () => ({ systemPromptAddition: words(2100) }) }).turn(),
      is: "error input",
      says: /plugin instructions \(2,100\)/,
      at: "context: assemble",
    },
    "an engine that made no use of the little room that its instructions left": {
      given: () => sketch({ setup, history: chat(20), assemble: () => ({ systemPromptAddition: words(1000) }) }).turn(),
      is: "error engine",
      says: /over the budget of 2,000/,
      at: "context: assemble",
    },
    "a thread over the budget": {
      given: () => sketch({ setup, usage: { input: 2500 } }).turn(),
      is: "warning codex",
      says: /2,4\d\d tokens of conversation, over the budget of 2,000, and nothing compacted it/,
      at: "request: request",
    },
    "a request over the window": {
      given: () => sketch({ contextWindow: 9000, usage: { input: 9001 } }).turn(),
      is: "error codex",
      says: /9,001 tokens, over the model's window of 9,000/,
      at: "request: request",
    },
    "a request that OpenClaw's own text would take over the window": {
      given: () => sketch({ setup: { host: "openclaw" }, contextWindow: 9000, usage: { input: 1001 } }).turn(),
      is: "error codex",
      says: /1,001 tokens, and about 9,001 with OpenClaw's own instructions and tools, over/,
      at: "request: request",
    },
  },
  nearMisses: {
    "instructions that fit in the reserve": {
      given: () => sketch({ setup, history: chat(8), assemble: () => ({ systemPromptAddition: words(500) }) }).turn(),
    },
    "an assembly that just fits": { given: () => sketch({ setup, history: chat(8) }).turn() },
    "a request that only the runtime's own text takes over": {
      given: () => sketch({ setup, usage: { input: 2005 } }).turn(),
    },
    "a request that fills the window": { given: () => sketch({ contextWindow: 9000, usage: { input: 9000 } }).turn() },
  },
} satisfies RuleCases;
