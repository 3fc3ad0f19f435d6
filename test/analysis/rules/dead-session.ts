import { event } from "../../support/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inRollout, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const good = times(2, (n) => ({ say: `Question ${n}` }));
const failing = (count: number) => times(count, () => ({ say: "还在吗？", fails: "请求被拒绝" }));
const statuses = (letters: string) => Array.from(letters, (letter) => (letter === "f" ? "failed" : "completed"));

export default {
  triggers: {
    "failures after an image": {
      given: () => inSession(good, { say: "Look", images: [6_000_000], fails: "image too large" }, failing(2)),
      is: "error input",
      says: /from turn 3 on: 3 turns in a row, the first with “image too large”/,
      at: /^transcript: image too large/,
    },
    "failures that begin after a tool's result, in a rollout": {
      given: () => inRollout(good, { say: "Read", work: [{ run: "cat x", gives: "odd" }], fails: "400" }, failing(3)),
      is: "error input",
      says: /from turn 3 on: 4 turns/,
      at: /^transcript: [^]*odd/,
    },
    "an older Codex's error events": {
      given: () =>
        inRollout(
          good,
          times(3, () => [
            { line: event("task_started") },
            { line: { type: "response_item", payload: { type: "message", role: "user", content: "Hello?" } } },
            { line: event("error", { message: "bad item" }) },
            { line: event("task_complete") },
          ]),
        ),
      is: "error input",
      says: /the first with “bad item”/,
      at: /^transcript/,
    },
    "empty replies": {
      given: () =>
        inSession(
          good,
          times(3, () => ({ say: "Hello?", reply: "" })),
        ),
      is: "error input",
      says: /with no reply/,
      at: /^transcript/,
    },
    "failures around a command that OpenClaw answered": {
      given: () => inSession(good, failing(2), { say: "/status", model: "gateway-injected" }, failing(1)),
      is: "error input",
      says: /3 turns/,
      at: /^transcript/,
    },
    "failures that only a reset ended": {
      given: () => inSession(good, failing(3), { reset: "new" }, good),
      is: "warning input",
      says: /turns 3 to 5, until the session was reset/,
      at: /^transcript/,
    },
    "a live session": {
      given: () => sketch().turn().turns(3, { ends: "failed" }),
      is: "error model",
      says: /from turn 2 on.*The model is down/,
      at: /^transcript: Question 2/,
    },
  },
  nearMisses: {
    "failures that went on after a reset, and then ended": {
      given: () => inSession(good, failing(3), { reset: "new" }, failing(2), good),
      turns: statuses("ccfffffcc"),
    },
    "a failed turn at the end": { given: () => inSession(good, failing(1)), turns: statuses("ccf") },
    "an outage that passed": { given: () => inRollout(good, failing(4), good), turns: statuses("ccffffcc") },
    "turns that each got some way": {
      given: () => inSession(times(3, () => ({ say: "Go", work: [{ run: "ls", gives: "a" }], fails: "overloaded" }))),
      turns: statuses("fff"),
    },
  },
} satisfies RuleCases;
