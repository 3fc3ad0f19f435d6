import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const info = { ownsCompaction: false };
const returns = { ok: true, compacted: false, reason: "under target" };

export default {
  triggers: {
    "an engine that neither compacts nor delegates": {
      given: () => sketch({ info }).turn().compact({ returns }),
      is: "warning engine",
      says: /neither compacted \(“under target”\) nor delegated/,
      at: "step: compact",
    },
  },
  nearMisses: {
    "an engine that delegates in vain": { given: () => sketch({ info }).turn().compact({ returns, delegates: true }) },
    "an owner that declines": { given: () => sketch().turn().compact({ returns }) },
  },
} satisfies RuleCases;
