import type { RuleCases } from "../../support/rule-cases.ts";
import { inRollout, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const good = { say: "Fine", model: "large", usage: [160_000] as [number] };
const failing = (count: number, fails: string, model = "large") =>
  times(count, (n) => ({ say: `Hello ${n}`, fails, model }));
const statuses = (letters: string) => Array.from(letters, (letter) => (letter === "f" ? "failed" : "completed"));
const LONG = "Please book the ferry for Tuesday morning, with room for two lorries and their drivers.";

export default {
  triggers: {
    "a rate limit that passed": {
      given: () => inRollout(good, failing(4, "429 配额已用完"), good),
      is: "warning model",
      says: /^4 turns in a row failed, in turns 2 to 5 .*429 配额已用完/,
      at: /^transcript/,
    },
    "a fallback that overflows": {
      given: () => inSession(good, failing(1, "429 slow down"), failing(2, "prompt is too long", "small"), good),
      is: "warning input",
      says: /^After “429 slow down”.* from large to small, whose window is too small for its 160,000 tokens: 3 turns failed/,
      at: /^transcript/,
    },
    "a fallback that forces a compaction, whatever its words": {
      given: () =>
        inSession(
          good,
          failing(1, "überlastet"),
          { summary: "So far." },
          { say: "And?", model: "small", usage: [14_000] },
        ),
      is: "warning input",
      says: /from large to small.* had to be compacted/,
      at: /^compaction/,
    },
  },
  nearMisses: {
    "two failures": { given: () => inSession(good, failing(2, "500"), good), turns: statuses("cffc") },
    "a session that is still dead": { given: () => inSession(good, failing(4, "400")), turns: statuses("cffff") },
    "failures that only a reset ended": {
      given: () => inSession(good, failing(3, "400"), { reset: "new" }, good),
      turns: statuses("cfffc"),
    },
    "a few retries of one message": {
      given: () =>
        inSession(
          good,
          times(3, () => ({ say: LONG, fails: "529", model: "large" })),
          { ...good, say: LONG },
        ),
      turns: statuses("cfffc"),
    },
    "a fallback that has the room": {
      given: () => inSession(good, failing(1, "429"), { ...good, model: "other" }),
      turns: statuses("cfc"),
    },
  },
} satisfies RuleCases;
