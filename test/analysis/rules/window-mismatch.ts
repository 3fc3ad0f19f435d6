import type { RuleCases } from "../../support/rule-cases.ts";
import { inRollout, onGateway } from "../../support/story-files.ts";

const asked = (tokens: number) => ({ say: "Go", usage: [tokens] as [number] });
const refused = { say: "More", fails: "Your input exceeds the context window of this model" };
const withWindow = (contextWindow: number) =>
  onGateway({ gateway: { windows: [{ provider: "p", model: "m1", contextWindow }] } });

export default {
  triggers: {
    "a window that only the config knows": {
      given: () => withWindow(48_000).rollout(asked(30_000)),
      is: "warning input",
      says: /believes in a window of 200,000 tokens, and m1 has 48,000.* will fail/,
      at: "step: turn",
    },
    "an overflow far below the window": {
      given: () => inRollout(asked(47_000), refused, asked(20_000)),
      is: "error input",
      says: /refused a request just above 47,000.* 1 turn overflowed/,
      at: /^transcript/,
    },
  },
  nearMisses: {
    "a window that fits": { given: () => withWindow(272_000).rollout(asked(30_000)) },
    "a config that the model has outdone": { given: () => withWindow(48_000).rollout(asked(90_000)) },
    "an overflow at the window": { given: () => inRollout(asked(190_000), refused), turns: ["completed", "failed"] },
    "an overflow by one huge prompt": {
      given: () => inRollout(asked(30_000), { ...refused, say: "x".repeat(900_000) }),
      turns: ["completed", "failed"],
    },
  },
} satisfies RuleCases;
