import { formatCount, plural } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { tokensIn } from "../context/messages.ts";
import type { Entry } from "../conversation/conversation.ts";
import { fieldOf } from "../findings/calls.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

const MIN_BOOTSTRAP_SHARE = 0.5;
const MIN_MISSED_MESSAGES = 10;

/** Which engine a turn or compaction ran, on which transcript. */
const pairingOf = derived((entry: Entry) => `${entry.engine?.id} ${entry.last("read-mirror")?.input.sessionFile}`);

export const partialBootstrap: Rule = {
  id: "partial-bootstrap",
  version: 2,
  needs: ["assembly"],
  scope: "session",
  check({ conversation }) {
    // Only an engine's first look at a transcript counts. After that, it has been given each turn as it ended.
    const jobs = conversation.entries.filter((entry) => entry.is("turn") || entry.is("compaction"));
    const firsts = new Map(jobs.toReversed().map((entry) => [pairingOf(entry), entry]));
    return [...firsts.values()].flatMap((entry): Hit[] => {
      const step = entry.last("bootstrap");
      const imported = fieldOf(step?.output, "importedMessages");
      // On a gateway, the engine may have had the transcript long before the recorder was there to see it.
      const hadItAlready =
        fieldOf(step?.output, "bootstrapped") === false &&
        /already|up to date/i.test(String(fieldOf(step?.output, "reason")));
      const isResumed = !conversation.has("host") && entry.turnBefore !== undefined && imported === 0;
      if (!step || typeof imported !== "number" || hadItAlready || isResumed) return [];
      const { length } = entry.history;
      if (imported >= length * MIN_BOOTSTRAP_SHARE || length - imported < MIN_MISSED_MESSAGES) return [];
      return [
        {
          severity: "warning",
          blame: "engine",
          cost: { tokens: tokensIn(entry.history.slice(0, length - imported)) },
          message: `The first bootstrap imported ${formatCount(imported)} of the transcript's ${plural(length, "message")}.`,
          fix: "Raise the engine's import limit. What it never imports is lost at its first compaction, with no summary.",
          place: atStep(step),
        },
      ];
    });
  },
};
