import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import { CAPPED, compacting, DECLINING, OWNS, summarizingAs, THREE_TURNS, type RuleTrials } from "./engines.ts";

export const COMPACTION: RuleTrials = {
  "empty-compaction": {
    triggers: [
      {
        ...compacting(
          `${OWNS} compact: async () => ({ ok: true, compacted: true, result: { tokensBefore: 9, tokensAfter: 1 } }),`,
        ),
        is: "error engine",
        says: /its assembly went from ([\d,]+) to \1 tokens/,
        at: "compact",
      },
    ],
    nearMiss: compacting(summarizingAs("await ask()")),
  },
  "declined-under-pressure": {
    triggers: [
      {
        ...compacting(OWNS + DECLINING),
        setup: CAPPED,
        is: "warning engine",
        says: /“under target”.* 1,\d{3} tokens, 70 by its own count, against a usable budget of 1,000/,
        at: "compact",
      },
    ],
    nearMiss: compacting(OWNS + DECLINING),
  },
  "nobody-compacts": {
    triggers: [
      {
        ...compacting(DECLINING),
        setup: { runtime: "openclaw" },
        is: "warning engine",
        says: /neither compacted \(“under target”\) nor delegated/,
        at: "compact",
      },
    ],
    nearMiss: { ...compacting(""), setup: { runtime: "openclaw" } },
  },
  "compaction-loop": {
    triggers: [
      {
        setup: { codexConfig: { model_auto_compact_token_limit: 100 } },
        steps: [...THREE_TURNS, "The fourth question"],
        is: "warning codex",
        says: /^Codex compacted \d times in turns \d to 4/,
        at: "native-compaction",
      },
    ],
    nearMiss: { steps: THREE_TURNS.flatMap((text) => [text, "/compact"]) },
  },
  "not-a-summary": {
    triggers: [
      {
        ...compacting(summarizingAs(`"Review 1: tell me"`)),
        is: "warning engine",
        says: /without a successful model call/,
      },
      {
        ...compacting(summarizingAs(`(await ask()) + " [truncated from 900 tokens]"`)),
        is: "warning engine",
        says: /cut off, marked \[truncated from 900 tokens\]/,
      },
      {
        ...compacting(summarizingAs(`(await ask()) + " and so on".repeat(450)`)),
        is: "warning engine",
        says: /is \d+% as long as/,
        at: "compact",
      },
    ],
    nearMiss: compacting(summarizingAs("await ask()")),
  },
  "pinned-fact-lost": {
    triggers: [
      {
        engine: summarizingAs("await ask()"),
        setup: { projection: "structured" },
        history: chat(10),
        pins: ["OPS-1001"],
        steps: ["The first question", "/compact", "The second question"],
        is: "warning engine",
        says: /“OPS-1001” has not reached the model since the engine's compaction after turn 1/,
      },
    ],
    nearMiss: {
      engine: summarizingAs(`(await ask()) + " OPS-1001"`),
      setup: { projection: "structured" },
      history: chat(10),
      pins: ["OPS-1001", "never said"],
      steps: ["The first question", "/compact", "The second question"],
    },
  },
};
