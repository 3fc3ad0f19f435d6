import { assistant, user, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const history = [user("a".repeat(500)), assistant("b".repeat(500))];
const compacted = (options) => sketch({ history }).turn().compact(options);

export default {
  triggers: {
    "a summary that no model wrote": {
      given: () => compacted({ steps: { llm: false } }),
      is: "warning engine",
      says: /came without a successful model call/,
      at: "compaction: compact",
    },
    "text that was cut off": {
      given: () => compacted({ summary: "Review 1 [truncated from 900 tokens]" }),
      is: "warning engine",
      says: /cut off, marked \[truncated from 900 tokens\]/,
      at: "compaction: compact",
    },
    "a summary nearly as long as its source": {
      given: () => compacted({ summary: words(170) }),
      is: "warning engine",
      says: /is 85% as long as the 1,000 characters that it replaces/,
      at: "compaction: compact",
    },
  },
  nearMisses: {
    "a summary of three quarters": { given: () => compacted({ summary: words(150) }) },
  },
} satisfies RuleCases;
