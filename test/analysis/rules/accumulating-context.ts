import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inRollout } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const bootstrapped = (hook?: object) =>
  sketch({
    hook,
    history: chat(2),
    setup: { projection: "auto" },
    assemble: () => ({ contextProjection: { mode: "thread_bootstrap", epoch: "1" } }),
  });

export default {
  triggers: {
    "earlier projections": {
      given: () => sketch({ setup: { projection: "per-turn" }, history: chat(2) }).turns(3),
      is: "info projection",
      says: /still holds 2 earlier projections, which add \d+ tokens/,
      at: /^request: OpenClaw assembled context/,
    },
    "a hook's block with each prompt": {
      given: () => bootstrapped({ prependContext: "Remember the house rules. ".repeat(10) }).turns(2),
      is: "info engine",
      says: /fixture prependContext .* has it 2 times/,
      at: /^request: Remember the house rules/,
    },
    "projections that take a quarter of the window": {
      given: () => sketch({ setup: { projection: "per-turn" }, history: chat(10), contextWindow: 2000 }).turns(3),
      is: "warning projection",
      says: /2 earlier projections/,
      at: /^request/,
    },
    "projections in a rollout": {
      given: () =>
        inRollout(
          times(3, (n) => ({
            say: `<conversation_context>\n[user]\n${"text ".repeat(n * 20_000)}\n</conversation_context>\n\nCurrent user request:\nGo`,
          })),
        ),
      is: "warning projection",
      says: /2 earlier projections, which add about 75,0\d\d/,
      at: /^transcript: <conversation_context>/,
    },
  },
  nearMisses: {
    "a rollout with plain prompts": { given: () => inRollout(times(3, () => ({ say: "Go" }))) },
    "one projection that is meant to stay": { given: () => bootstrapped().turns(3) },
    "a hook's short label": { given: () => bootstrapped({ prependContext: "[Monday]" }).turns(2) },
  },
} satisfies RuleCases;
