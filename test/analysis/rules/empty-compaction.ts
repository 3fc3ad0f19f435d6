import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inLargeRollout, inSession } from "../../support/story-files.ts";

export default {
  triggers: {
    "an engine that frees nothing": {
      given: () =>
        sketch({ history: chat(10) }).compact({
          returns: { ok: true, compacted: true, result: { tokensBefore: 9, tokensAfter: 1 } },
        }),
      is: "error engine",
      says: /its assembly went from ([\d,]+) to \1 tokens/,
      at: "compaction: compact",
    },
    "a thread of prompts, which Codex keeps": {
      given: () => sketch().turn(words(5000)).compactThread().turn(),
      is: "warning codex",
      says: /freed less than a tenth: the thread's conversation went from 5,0\d\d to 5,0\d\d tokens, and its requests/,
      at: "compaction: native-compaction",
    },
    "a thread of projections, which Codex keeps": {
      given: () =>
        sketch({ setup: { projection: "per-turn" }, history: chat(40) })
          .turn()
          .compactThread(),
      is: "warning projection",
      says: /; [\d,]+ are earlier projections/,
      at: "compaction: native-compaction",
    },
    "a session file's compaction that keeps everything": {
      given: () => inSession({ say: "text ".repeat(4000) }, { summary: "So far.", keeps: 2 }),
      is: "error input",
      says: /freed nothing: it dropped 0 bytes/,
      at: /^compaction: compact/,
    },
    "a rollout that is too large to count": {
      given: () => inLargeRollout({ say: "text ".repeat(4000) }, { summary: "So far." }),
      is: "warning codex",
      says: /freed less than a tenth/,
      at: /^compaction: native/,
    },
  },
  nearMisses: {
    "a session file's compaction that frees": {
      given: () => inSession({ say: "text ".repeat(4000) }, { say: "Go" }, { summary: "So far.", keeps: 2 }),
    },
    "an engine that frees much": {
      given: () =>
        sketch({ history: chat(10) })
          .turn()
          .compact(),
    },
    "an engine with little to free": {
      given: () =>
        sketch()
          .turns(2)
          .compact({ summary: words(50) }),
    },
    "a thread of replies, which Codex drops": {
      given: () =>
        sketch({ reply: words(5000) })
          .turn()
          .compactThread()
          .turn(),
    },
    "a thread that the next turn leaves": { given: () => sketch().turn(words(5000)).turn().compact().turn() },
  },
} satisfies RuleCases;
