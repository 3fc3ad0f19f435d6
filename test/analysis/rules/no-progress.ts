import type { RuleCases } from "../../support/rule-cases.ts";
import { inRollout, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const doing = (work: object[], tokens = 30_000) => ({ say: "Go", work: work as any, usage: [tokens] as [number] });
const NOT_FOUND = "Error: the text to replace is not in src/berth.ts";

export default {
  triggers: {
    "one call over and over": {
      given: () => inSession(doing(times(12, () => ({ run: "ls", gives: "a.csv" })))),
      is: "warning input",
      says: /^11 tool calls in turn 1 brought nothing new: .*kept giving “a.csv”/,
      at: /^transcript: exec/,
    },
    "an edit that fails, however it is put": {
      given: () =>
        inSession(
          doing(
            times(12, (n) => [
              { run: "cat src/berth.ts", gives: "let a" },
              { run: `replace try${"x".repeat(n)}`, gives: NOT_FOUND },
            ]).flat(),
          ),
        ),
      is: "warning input",
      says: /^22 tool calls/,
      at: /^transcript: exec/,
    },
    "a few dear polls, whose ids and times differ": {
      given: () =>
        inRollout(
          doing(
            times(6, (n) => ({ run: `sleep ${n}; status`, gives: `実行中 ${n * 7}秒 job 3f9a${n}c77e1` })),
            150_000,
          ),
        ),
      is: "warning input",
      says: /^5 tool calls .* 150,000 tokens a request/,
      at: /^transcript: exec/,
    },
  },
  nearMisses: {
    "a few cheap polls": { given: () => inRollout(doing(times(6, () => ({ run: "status", gives: "running" })))) },
    "polls that show progress": {
      given: () => inRollout(doing(times(20, (n) => ({ run: "status", gives: `built ${n} of 20 modules` })))),
    },
    "many calls that each answer ok": {
      given: () => inSession(doing(times(20, (n) => ({ run: `convert ${n}.csv`, gives: "ok" })))),
    },
    "searches that find nothing": {
      given: () =>
        inRollout(doing(times(20, (n) => ({ run: `grep name${n} .`, gives: "Process exited with code 1" })))),
    },
    "a check after each edit": {
      given: () =>
        inSession(
          doing(
            times(15, (n) => [
              { run: `edit ${n}`, gives: "ok" },
              { run: "test", gives: "passed" },
            ]).flat(),
          ),
        ),
    },
    "the same check in every turn": {
      given: () => inSession(times(15, () => doing([{ run: "git status", gives: "clean" }]))),
    },
  },
} satisfies RuleCases;
