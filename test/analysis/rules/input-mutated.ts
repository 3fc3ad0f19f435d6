import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const logging = (input: object) =>
  sketch({
    steps: { assemble: { children: [{ kind: "log", input: { level: "debug", message: "", ...input } }] } },
  }).turn();

export default {
  triggers: {
    "a message changed in place": {
      given: () => logging({ mutated: { given: 4, changed: 2, first: 1, list: false } }),
      is: "warning engine",
      says: /assemble changed 2 of the 4 messages .* first message 2/,
      at: /^step: assemble/,
    },
    "a list changed in place": {
      given: () => logging({ mutated: { given: 4, changed: 0, list: true } }),
      is: "warning engine",
      says: /reordered the list of 4/,
      at: /^step: assemble/,
    },
  },
  nearMisses: {
    "any other line of the log": { given: () => logging({ fields: { mutated: true } }) },
  },
} satisfies RuleCases;
