import type { RuleCases } from "../../support/rule-cases.ts";
import { inRollout, inSession, onGateway } from "../../support/story-files.ts";

const at = (...counts: number[]) => counts.map((tokens) => ({ say: "Go", usage: [tokens] as [number] }));
const halving = at(190_000, 192_000, 99_000, 100_000);

export default {
  triggers: {
    "a session that halves": {
      given: () => inSession(halving),
      is: "warning input",
      says: /fell from 192,000 to 99,000 tokens in turn 3/,
      at: "transcript: turn",
    },
    "a thread that halves": {
      given: () => inRollout(halving),
      is: "warning input",
      says: /fell from 192,000/,
      at: "transcript: turn",
    },
  },
  nearMisses: {
    "a compaction": { given: () => inSession(at(190_000), { summary: "So far." }, at(30_000)) },
    "another model's count": { given: () => inSession(at(190_000), { say: "Go", model: "m2", usage: [110_000] }) },
    "one count that is out of line": { given: () => inSession(at(190_000, 90_000, 192_000)) },
    "a light heartbeat": {
      given: () =>
        inSession(at(190_000), { say: "[OpenClaw heartbeat poll]", reply: "HEARTBEAT_OK", usage: [9000] }, at(191_000)),
    },
    "an engine in the config": { given: () => onGateway({ gateway: { engine: "lossless-claw" } }).session(halving) },
    "pruning in the config": { given: () => onGateway({ gateway: { prunes: true } }).session(halving) },
    "a small fall": { given: () => inSession(at(20_000, 13_000, 13_100)) },
  },
} satisfies RuleCases;
