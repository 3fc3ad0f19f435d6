import { words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { inRollout, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const rounds = (summaryOf: (n: number) => string, news: number) =>
  times(4, (n) => [{ say: `Part ${n} ${"x".repeat(news)}`, usage: [40_000] as [number] }, { summary: summaryOf(n) }]);
const lines = (count: number) => times(count, (n) => `Booking ${n} is for the ferry on day ${n}.`).join("\n");

export default {
  triggers: {
    "summaries that grow faster than the talk": {
      given: () => inSession(rounds((n) => words(1500 * n), 2000)),
      is: "warning input",
      says: /^Over 4 compactions the summary grew/,
      at: /^compaction/,
    },
    "summaries that repeat themselves": {
      given: () =>
        inRollout(
          rounds((n) => `${lines(100)}\n`.repeat(n), 200_000).map(([turn, cut]) => [turn, { ...cut, keeps: 0 }]),
        ),
      is: "warning codex",
      says: /7\d% of it is repeats/,
      at: /^compaction/,
    },
  },
  nearMisses: {
    "summaries that grow a little with much news": { given: () => inSession(rounds((n) => lines(80 * n), 300_000)) },
    "summaries that stay the same size": { given: () => inSession(rounds(() => words(6000), 2000)) },
    "small summaries": { given: () => inSession(rounds((n) => lines(n), 20)) },
  },
} satisfies RuleCases;
