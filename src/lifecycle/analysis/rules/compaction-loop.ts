import { toolCallsOf } from "../../domain/engine/messages.ts";
import { head } from "../../support/basics.ts";
import { compactionsOf, type Compaction } from "../compactions/compactions.ts";
import { tally } from "../context/messages.ts";
import type { Entry } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import type { Hit } from "../findings/finding.ts";
import { atAudit } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

const LOOP_LENGTH = 3;

/** Runs of automatic compactions by one layer, each in the turn of the one before or in the next. */
function runsOf(compactions: Compaction[]): Compaction[][] {
  const runs: Compaction[][] = [];
  for (const compaction of compactions) {
    const run = runs.at(-1);
    if (run && compaction.turn - (run.at(-1)?.turn ?? 0) <= 1) run.push(compaction);
    else runs.push([compaction]);
  }
  return runs.filter(({ length }) => length >= LOOP_LENGTH);
}

const toolCallsIn = derived((entry: Entry): string[] =>
  entry.said.flatMap(toolCallsOf).map((call) => head(`${call.name} ${JSON.stringify(call.arguments)}`, 400)),
);

export const compactionLoop: Rule = {
  id: "compaction-loop",
  version: 1,
  needs: [],
  scope: "session",
  check({ conversation }) {
    const automatic = compactionsOf(conversation).filter(({ trigger, compacted }) => trigger === "auto" && compacted);
    const byLayer = Map.groupBy(automatic, ({ audits }) => (audits[0]?.backend === "engine" ? "engine" : "codex"));
    return [...byLayer].flatMap(([blame, ofLayer]) =>
      runsOf(ofLayer).map((run): Hit => {
        const [first, last] = [run[0], run.at(-1)] as [Compaction, Compaction];
        const entries = [...new Set(run.map(({ rootId }) => rootId))].flatMap((id) => conversation.entry(id) ?? []);
        const calls = tally(entries.flatMap(toolCallsIn));
        const [repeated, times = 0] = [...calls].find(([, count]) => count >= LOOP_LENGTH) ?? [];
        const turns = first.turn === last.turn ? `turn ${last.turn}` : `turns ${first.turn} to ${last.turn}`;
        return {
          severity: "warning",
          blame,
          weight: run.length * (1 + times),
          message:
            `${blame === "engine" ? "The engine" : "Codex"} compacted ${run.length} times in ${turns}` +
            (repeated ? `, and the agent made the same call ${times} times: ${quote(repeated)}.` : "."),
          fix: "What is left after a compaction is too near the limit. Raise the limit, or keep less.",
          place: atAudit(last.rootId, last.audits[0]?.spanId),
        };
      }),
    );
  },
};
