import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const inEpochs = (...epochs: string[]) =>
  sketch({
    setup: { projection: "auto" },
    assemble: (_messages, { turn }) => ({ contextProjection: { mode: "thread_bootstrap", epoch: epochs[turn - 1] } }),
  }).turns(epochs.length);

export default {
  triggers: {
    "a new epoch in three turns running": {
      given: () => inEpochs("a", "b", "c", "d"),
      is: "warning engine",
      says: /^3 turns in a row began a new thread.* the epoch changed from c to d/,
      at: "step: thread",
    },
    "a thread that Codex lost": {
      given: () => sketch().turn().turn("Again", { threadLost: true }),
      is: "warning codex",
      says: /with the epoch, fingerprint and tools unchanged/,
      at: "step: thread",
    },
  },
  nearMisses: {
    "a new epoch in two turns running": { given: () => inEpochs("a", "b", "c", "c") },
    "a thread left for new tools": {
      given: () =>
        sketch()
          .turn()
          .turn("Again", { threadLost: true, tools: ["recall"] }),
    },
  },
} satisfies RuleCases;
