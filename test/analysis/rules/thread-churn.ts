import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { onThreads } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const inEpochs = (...epochs: string[]) =>
  sketch({
    setup: { projection: "auto" },
    assemble: (_messages, { turn }) => ({ contextProjection: { mode: "thread_bootstrap", epoch: epochs[turn - 1] } }),
  }).turns(epochs.length);

const filling = (tokens: number) => ({ say: "Go on", usage: [tokens] as [number] });

export default {
  triggers: {
    "a gateway whose limit ends every thread": {
      given: () => onThreads(times(5, () => [filling(185_000)])),
      is: "warning projection",
      says: /^4 of 5 turns left .* OpenClaw's limit.*window of 200,000 .* about 180,000/,
      at: "step: model-turn",
    },
    "a gateway with room to spare": {
      given: () => onThreads(times(5, () => [filling(40_000)])),
      is: "warning input",
      says: /^4 of 5 turns left .* no reset or compaction/,
      at: "step: model-turn",
    },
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
    "threads that last a few turns": { given: () => onThreads(times(12, () => [filling(9000), filling(9000)])) },
    "a few cheap new threads": { given: () => onThreads(times(4, () => [filling(9000)])) },
    "assemblies that the user edited": {
      given: () =>
        sketch({
          setup: { projection: "auto" },
          steps: { "read-mirror": { kind: "edit", output: { messages: [] } } },
          assemble: (_messages, { turn }) => ({ contextProjection: { mode: "thread_bootstrap", epoch: `${turn}` } }),
        }).turns(4),
    },
    "a new epoch in two turns running": { given: () => inEpochs("a", "b", "c", "c") },
    "a thread left for new tools": {
      given: () =>
        sketch()
          .turn()
          .turn("Again", { threadLost: true, tools: ["recall"] }),
    },
  },
} satisfies RuleCases;
