import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const logging = (entries: object[], step = "assemble", more = {}) => {
  const children = entries.map((entry) => ({ kind: "log", input: { source: "fixture", level: "debug", ...entry } }));
  return { steps: { [step]: { children, ...more } } };
};
const refused = { contact: "failed", message: "http://127.0.0.1:9 answered 500" };
const complaint = { level: "warn", message: "recall failed: no index" };

export default {
  triggers: {
    "a server that refuses everything": {
      given: () => sketch(logging([{ contact: "opened", message: "" }, refused])).turn(),
      is: "error engine",
      says: /No request of fixture's own succeeded.*answered 500/,
      at: "step: assemble",
    },
    "a failure in every turn": {
      given: () => sketch(logging([complaint])).turns(2),
      is: "error engine",
      says: /logged a failure in all 2 turns, and went on: recall failed: no index/,
      at: "step: assemble",
    },
    "an error that speaks of falling back": {
      given: () => sketch(logging([{ level: "error", message: "Falling back to truncation" }])).turn(),
      is: "warning engine",
      says: /went on: Falling back to truncation/,
      at: "step: assemble",
    },
    "a failure in one turn": {
      given: () =>
        sketch()
          .turn()
          .turn("Again", logging([complaint])),
      is: "warning engine",
      says: /logged a failure, and went on/,
      at: "step: assemble",
    },
  },
  nearMisses: {
    "a request that was tried again": {
      given: () => sketch(logging([refused, { contact: "answered", message: "" }])).turn(),
    },
    "a check for updates": { given: () => sketch(logging([refused], "load-plugin")).turn() },
    "a notice on the error stream": {
      given: () => sketch(logging([{ level: "error", message: "Stored 2 messages, 0 failed, error=none" }])).turns(2),
    },
    "a failure that was thrown too": {
      given: () => sketch(logging([complaint, refused], "assemble", { error: "no index" })).turns(2),
    },
  },
} satisfies RuleCases;
