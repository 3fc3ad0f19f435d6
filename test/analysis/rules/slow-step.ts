import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const maintaining = (maintain) => sketch({ steps: { maintain } }).turn();

export default {
  triggers: {
    "a slow call": {
      given: () => maintaining({ ms: 2000 }),
      is: "warning engine",
      says: /^maintain took 2(\.0+)? s of its own\.$/,
      at: "step: maintain",
    },
    "a blocked event loop": {
      given: () =>
        maintaining({ ms: 1100, background: true, children: [{ kind: "log", input: { fields: { stallMs: 1100 } } }] }),
      is: "warning engine",
      says: /, and blocked the event loop for 1\.10? s\.$/,
      at: "step: maintain",
    },
  },
  nearMisses: {
    "a call just under the limit": { given: () => maintaining({ ms: 1999 }) },
    "slow work in the background": { given: () => maintaining({ ms: 5000, background: true }) },
    "a wait for the model": { given: () => maintaining({ children: [{ kind: "llm", ms: 5000 }] }) },
  },
} satisfies RuleCases;
