import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { assembling, CAPPED, onPrompt, SUMMARY, type RuleTrials } from "./engines.ts";

export const OPENCLAW: RuleTrials = {
  "engine-bypassed": {
    triggers: [
      {
        engine: "commitTurn: undefined,",
        steps: [],
        is: "warning engine",
        says: /would run legacy in place of fixture.* lacks commitTurn\.$/,
        at: "load-plugin",
      },
    ],
    nearMiss: { engine: "", steps: [] },
  },
  "engine-set-aside": {
    triggers: [
      {
        engine: `maintain() { throw new Error("no index"); },`,
        is: "warning engine",
        says: /OpenClaw would set fixture aside when maintain threw/,
        at: "maintain",
      },
    ],
    nearMiss: { register: `api.on("before_prompt_build", () => { throw new Error("no index"); });` },
  },
  "hooks-blocked": {
    triggers: [
      {
        register: onPrompt("{}"),
        steps: [],
        is: "warning engine",
        says: /would not run fixture's before_prompt_build/,
        at: "load-plugin",
      },
    ],
    nearMiss: {
      register: onPrompt("{}"),
      setup: { plugins: { fixture: { hooks: { allowConversationAccess: true } } } },
      steps: [],
    },
  },
  "summary-spared": {
    triggers: [
      {
        engine: assembling(`[${SUMMARY}, ...messages]`),
        setup: CAPPED,
        history: chat(8),
        is: "warning projection",
        says: /OpenClaw would cut the oldest text/,
        at: "What came before",
      },
    ],
    nearMiss: { engine: assembling(`[${SUMMARY}, ...messages]`), setup: CAPPED, history: chat(6) },
  },
  "plugin-refused": {
    triggers: [
      {
        register: "return Promise.resolve();",
        steps: [],
        is: "warning engine",
        says: /returns a promise/,
        at: "load-plugin",
      },
    ],
    nearMiss: { engine: "", steps: [] },
  },
};
