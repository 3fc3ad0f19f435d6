import { call, result, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inRollout, inSession } from "../../support/story-files.ts";

const reading = (gives: string, input?: number) => ({
  say: "Read",
  work: [{ run: "cat log", gives }],
  usage: [input ?? 0] as [number],
});

export default {
  triggers: {
    "a result in a rollout": {
      given: () => inRollout(reading(words(80_000), 110_000)),
      is: "warning input",
      says: /exec has about 100,0\d\d tokens, 50% of the 200,000/,
      at: /^transcript: Chunk/,
    },
    "a result in Chinese, in a session": {
      given: () => inSession(reading("日志".repeat(30_000))),
      is: "warning input",
      says: /about 45,000 tokens.*does not give the real one/,
      at: /^transcript: 日志/,
    },
    "a result against a live budget": {
      given: () =>
        sketch({ setup: { tokenBudget: 30_000 } }).turn("Read", { reply: [call("c"), result("c", words(10_000))] }),
      is: "warning input",
      says: /42% of the 30,000/,
      at: /^transcript: word/,
    },
  },
  nearMisses: {
    "a long result in a wide window": { given: () => inRollout(reading(words(20_000), 40_000)) },
    "a result that was cut before the model got it": { given: () => inRollout(reading(words(80_000), 14_000)) },
    "a long prompt": { given: () => inSession({ say: words(80_000) }) },
  },
} satisfies RuleCases;
