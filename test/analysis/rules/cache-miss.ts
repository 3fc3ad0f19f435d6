import { assistant, user, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inRollout, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const asked = (cached: number, rest = {}) => ({ say: "Go on", usage: [50_000, cached] as [number, number], ...rest });
const warm = [asked(0), asked(49_000)];
/** Its first request misses, and its second hits. */
const recovering = asked(49_000, { work: [{ run: "ls", gives: "a", usage: [50_000, 0] }] });

export default {
  triggers: {
    "an engine that drops the oldest exchange in every turn": {
      given: () =>
        sketch({
          steps: { turn: { output: { status: "completed" } } },
          history: times(4, (n) => [user(`Part ${n} ${words(20_000)}`), assistant("Read.")]).flat(),
          assemble: (messages, { turn }) => messages.slice(2 * turn - 2),
        })
          .turn("Hi", { usage: { input: 35_000, cached: 34_000 } })
          .turns(3, { usage: { input: 35_000, cached: 0 } }),
      is: "warning engine",
      says: /The oldest messages were dropped each time.*Part 3/,
      at: /^request: request/,
    },
    "a cache that stops": {
      given: () =>
        inSession(
          warm,
          times(4, () => asked(0)),
        ),
      is: "warning input",
      says: /4 requests in turns 3 to 6 .* cost 200,000 uncached/,
      at: /^step: request/,
    },
    "a cache that holds only the instructions, in a rollout": {
      given: () => inRollout(warm, asked(9000, { work: times(2, (n) => ({ run: `ls ${n}`, gives: "a" })) })),
      is: "warning input",
      says: /3 requests in turn 3 .* cost 123,000/,
      at: /^step: request/,
    },
    "a miss at the start of every turn": {
      given: () =>
        inSession(
          warm,
          times(8, () => recovering),
        ),
      is: "warning input",
      says: /8 requests/,
      at: /^step: request/,
    },
    "a live session whose requests only grow": {
      given: () =>
        sketch()
          .turn("Hi", { usage: { input: 50_000, cached: 40_000 } })
          .turns(3, { usage: { input: 50_000, cached: 0 } }),
      is: "warning model",
      says: /3 requests in turns 2 to 4/,
      at: /^request: request/,
    },
  },
  nearMisses: {
    "a provider that never reports its cache": { given: () => inSession(times(6, () => asked(0))) },
    pauses: {
      given: () =>
        inRollout(
          warm,
          times(4, () => asked(0, { pause: 600 })),
        ),
    },
    "a change to a model that does not report it": {
      given: () =>
        inSession(
          warm,
          times(5, () => asked(0, { model: "local" })),
        ),
    },
    compactions: {
      given: () =>
        inSession(
          warm,
          times(4, () => [{ summary: "So far." }, asked(0)]),
        ),
    },
    "a miss now and then": { given: () => inSession(warm, asked(0), asked(0), asked(49_000), asked(0)) },
    "a few turns that recover": {
      given: () =>
        inSession(
          warm,
          times(5, () => recovering),
        ),
    },
    "a small prompt": {
      given: () =>
        inSession(
          { say: "Hi", usage: [3000, 2000] },
          times(4, () => ({ say: "Hi", usage: [3000, 0] })),
        ),
    },
  },
} satisfies RuleCases;
