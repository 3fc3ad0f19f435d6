import { summary, TOOL_TURN } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const byCodex = { autoCompact: "Questions were asked." };

export default {
  triggers: {
    "Codex compacting in three turns running": {
      given: () => sketch().turn().turns(3, byCodex),
      is: "warning codex",
      says: /^Codex compacted 3 times in turns 2 to 4\.$/,
      at: "compaction: native-compaction",
    },
    "an agent that repeats itself meanwhile": {
      given: () =>
        sketch()
          .turn()
          .turns(3, { ...byCodex, reply: TOOL_TURN.slice(1) }),
      is: "warning codex",
      says: /the agent made the same call 3 times: “read {}”/,
      at: "compaction: native-compaction",
    },
    "the engine compacting in three turns running": {
      given: () =>
        sketch()
          .turn()
          .turns(3, { assemble: (_messages, { turn }) => [summary(`Up to turn ${turn}`)] }),
      is: "warning engine",
      says: /^The engine compacted 3 times in turns 2 to 4\.$/,
      at: "compaction: assemble",
    },
    "a session file that compacts after every turn": {
      given: () => inSession(times(3, () => [{ say: "Go" }, { summary: "So far." }])),
      is: "warning input",
      says: /compacted 3 times in turns 1 to 3/,
      at: /^compaction/,
    },
  },
  nearMisses: {
    "a session file that compacts now and then": {
      given: () => inSession(times(3, () => [{ say: "Go" }, { say: "On" }, { summary: "So far." }])),
    },
    "three with a turn between": { given: () => sketch().turn().turns(2, byCodex).turn().turns(1, byCodex) },
    "three that the user asked for": {
      given: () => sketch().turn().compactThread().turn().compactThread().turn().compactThread(),
    },
  },
} satisfies RuleCases;
