import { words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const onServerThatReads = (input: number) => sketch({ usage: { input } }).turn(words(6000));

export default {
  triggers: {
    "a server that stops at its window": {
      given: () => onServerThatReads(4096),
      is: "error model",
      says: /^The request had about 6,0\d\d tokens, and the model's server says that it read 4,096/,
      at: "request: request",
    },
    "a file whose counts stay at a window's size": {
      given: () => inSession(times(3, () => ({ say: "Go", usage: [4096] }))),
      is: "error model",
      says: /4,096 tokens in three turns/,
      at: /^step: request/,
    },
  },
  nearMisses: {
    "counts that pass through it": { given: () => inSession(times(3, (n) => ({ say: "Go", usage: [4090 + n * 3] }))) },
    "a server with another tokenizer": { given: () => onServerThatReads(4300) },
  },
} satisfies RuleCases;
