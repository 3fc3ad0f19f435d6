import type { RuleCases } from "../../support/rule-cases.ts";
import { inRollout, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const talk = (count: number) => times(count, (n) => ({ say: `Question ${n}`, usage: [60_000] as [number] }));
const wakes = (count: number, say: (n: number) => string, pause = (_n: number) => 1800) =>
  times(count, (n) => ({ say: say(n), reply: "HEARTBEAT_OK", pause: pause(n), usage: [60_000] as [number] }));
const beat = () => "[OpenClaw heartbeat poll]";

export default {
  triggers: {
    "heartbeats that pay for the history": {
      given: () => inSession(talk(2), wakes(8, beat)),
      is: "warning input",
      says: /^8 turns with no person behind them took 80% of the session's tokens/,
      at: "step: turn",
    },
    "cron runs on a Codex thread": {
      given: () =>
        inRollout(
          talk(2),
          wakes(6, () => "[cron:a1 Inbox] Look at the inbox"),
        ),
      is: "warning input",
      says: /^6 turns .* 75%/,
      at: "step: turn",
    },
    "a prompt of the operator's own that comes by the clock": {
      given: () =>
        inSession(
          talk(2),
          wakes(8, (n) => `現在時刻 1${n}:30。受信箱を確認して。`),
        ),
      is: "warning input",
      says: /^8 turns/,
      at: "step: turn",
    },
  },
  nearMisses: {
    "heartbeats beside much talk": { given: () => inSession(talk(30), wakes(8, beat)) },
    "one job that runs alone": { given: () => inSession({ say: "[cron:a1 Report] Write it", usage: [900_000] }) },
    "a person who says the same now and then": {
      given: () =>
        inSession(
          wakes(
            9,
            () => "Go on",
            (n) => 300 * n,
          ),
        ),
    },
    "different prompts at even times": { given: () => inSession(wakes(9, (n) => `Question ${n}`)) },
  },
} satisfies RuleCases;
