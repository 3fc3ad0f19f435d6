import { assistant, user, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inSession } from "../../support/story-files.ts";

const history = [user("a".repeat(500)), assistant("b".repeat(500))];
const onOwnServer = (...contacts) => {
  const children = contacts.map((contact) => ({ kind: "log", input: { source: "fixture", message: "", contact } }));
  return compacted({ steps: { llm: false, compact: { children } } });
};
const compacted = (options) => sketch({ history }).turn().compact(options);

export default {
  triggers: {
    "a summary that no model wrote": {
      given: () => compacted({ steps: { llm: false } }),
      is: "warning engine",
      says: /came without a successful model call/,
      at: "compaction: compact",
    },
    "a summary after the plugin's own server failed": {
      given: () => onOwnServer("opened", "failed"),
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
      says: /is 85% as long as the 1,000 bytes that it replaces/,
      at: "compaction: compact",
    },
    "a file's summary that is as long as its source": {
      given: () => inSession({ say: "text ".repeat(200) }, { summary: "text ".repeat(190) }),
      is: "warning input",
      says: /9\d% as long/,
      at: /^compaction/,
    },
  },
  nearMisses: {
    "a summary from the plugin's own server": { given: () => onOwnServer("opened", "answered") },
    "a summary of three quarters": { given: () => compacted({ summary: words(150) }) },
  },
} satisfies RuleCases;
