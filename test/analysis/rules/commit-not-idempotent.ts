import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const committedAgain = (status: string) =>
  sketch()
    .turn()
    .add({ kind: "check", input: { text: "Commit again" }, children: [{ kind: "commitTurn", output: { status } }] });

export default {
  triggers: {
    "a second commit that is taken as new": {
      given: () => committedAgain("committed"),
      is: "warning engine",
      says: /answered "committed" and not "duplicate"/,
      at: "step: commitTurn",
    },
  },
  nearMisses: {
    "a second commit that is recognised": { given: () => committedAgain("duplicate") },
  },
} satisfies RuleCases;
