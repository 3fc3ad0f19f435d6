import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

export default {
  triggers: {
    "a call that threw": {
      given: () =>
        sketch({
          steps: { assemble: { error: { name: "Error", message: "no index", source: { file: "index.ts", line: 7 } } } },
        }).turn(),
      is: "error engine",
      says: /^assemble failed: no index \(index\.ts:7\)\.$/,
      at: "step: assemble",
    },
    "a hook that threw": {
      given: () => sketch({ hook: {}, steps: { hook: { error: "no index" } } }).turn(),
      is: "error engine",
      says: /^The before_prompt_build hook failed: no index\.$/,
      at: "step: hook",
    },
    "a call whose Codex died": {
      given: () =>
        sketch({ history: chat(2) }).compact({
          steps: { compact: { error: "No answer" }, llm: { error: "Codex was killed by SIGKILL" } },
        }),
      is: "error codex",
      says: /^compact failed/,
      at: "step: compact",
    },
    "a call whose model failed": {
      given: () =>
        sketch({ history: chat(2) }).compact({ steps: { compact: { error: "No answer" }, llm: { error: "Down" } } }),
      is: "error model",
      says: /^compact failed: No answer\.$/,
      at: "step: compact",
    },
    "a plugin with a bad config": {
      given: () =>
        sketch({ steps: { "load-plugin": { error: { name: "InputError", message: "limit is no number" } } } }),
      is: "error input",
      says: /^load-plugin failed: limit is no number\.$/,
      at: "step: load-plugin",
    },
  },
  nearMisses: {
    "a call whose model was refused, which has a rule of its own": {
      given: () => {
        const error = { name: "LlmCompleteError", message: "No", code: "LLM_COMPLETION_NOT_AUTHORIZED" };
        return sketch({ history: chat(2) })
          .compact({ steps: { compact: { error: "No summary" }, llm: { error } } })
          .turn();
      },
    },
    "a call that needed what Turnscope lacks": {
      given: () => sketch({ steps: { assemble: { error: "api.session is not provided by Turnscope" } } }).turn(),
    },
    "a call that the user stopped": {
      given: () => sketch({ steps: { maintain: { error: { name: "AbortError", message: "Aborted" } } } }).turn(),
    },
  },
} satisfies RuleCases;
