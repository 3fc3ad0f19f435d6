import type { RuleCases } from "../../support/rule-cases.ts";
import { inRollout, inSession, onGateway } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const talk = (fixed: number, each = 20) =>
  times(10, (n) => ({ say: "word".repeat(each), usage: [fixed + n * (each + 2)] as [number] }));
const reported = onGateway({
  promptReport: () => [
    { kind: "tool", name: "browser", chars: 40_000 },
    { kind: "file", name: "MEMORY.md", chars: 80_000, cutFrom: 130_000 },
  ],
});

export default {
  triggers: {
    "large files and tools, by OpenClaw's report": {
      given: () => reported.session(talk(30_000)),
      is: "warning input",
      says: /about 30,000 tokens of every request, which is \d+% of the session's tokens/,
      at: /^request/,
    },
    "a first request that is large with nothing said": {
      given: () => inSession(talk(60_000)),
      is: "warning input",
      says: /about 59,9\d\d tokens of every request/,
      at: /^request/,
    },
  },
  nearMisses: {
    "OpenClaw's own share": { given: () => inSession(talk(16_000)) },
    "a conversation that outweighs it": { given: () => inSession(talk(25_000, 10_000)) },
    "a short session": { given: () => inSession(talk(60_000).slice(0, 3)) },
    "a thread whose rollout shows no such instructions": { given: () => inRollout(talk(60_000)) },
  },
} satisfies RuleCases;
