import type { RuleCases } from "../../support/rule-cases.ts";
import { inFork, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const talk = times(2, (n) => ({ say: `Question ${n}` }));
const compaction = (fields: object) => ({ line: { type: "compaction", summary: "So far.", ...fields } });
const message = (fields: object) => ({
  line: { type: "message", message: { role: "user", content: "Hi" }, ...fields },
});

export default {
  triggers: {
    "a first kept entry that is not there": {
      given: () => inSession(talk, compaction({ firstKeptEntryId: "gone" })),
      is: "error input",
      says: /“gone” on, .* keeps nothing of 4 messages/,
      at: /^compaction: compact/,
    },
    "one that is on an abandoned branch": {
      given: () => inSession(talk, message({ parentId: "e2" }), compaction({ firstKeptEntryId: "e3" })),
      is: "error input",
      says: /“e3”/,
      at: /^compaction/,
    },
    "a parent that is not there": {
      given: () => inSession(talk, message({ parentId: "gone" })),
      is: "error input",
      says: /“e5” names the parent “gone”/,
      at: /^step: turn/,
    },
    "a fork without its parent": {
      given: () => inFork("its rollout was not found", talk),
      is: "warning input",
      says: /earlier history is missing: its rollout/,
      at: /^step: turn/,
    },
  },
  nearMisses: {
    "a compaction that names itself, to keep nothing": {
      given: () => inSession(talk, compaction({ firstKeptEntryId: "e5" })),
    },
    "a branch": { given: () => inSession(talk, message({ parentId: "e2" }), compaction({ firstKeptEntryId: "e2" })) },
    "a first kept entry that is no message": {
      given: () => inSession(talk, { line: { type: "model_change" } }, talk, compaction({ firstKeptEntryId: "e5" })),
    },
  },
} satisfies RuleCases;
