import { toolCallsOf } from "../../domain/engine/messages.ts";
import { head } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { tally } from "../context/messages.ts";
import type { Entry } from "../conversation/conversation.ts";
import { cutsOf, spentOnCuts, type Cut } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import type { Rule } from "../findings/rule.ts";
import { describeTurns, quote } from "../findings/wording.ts";

const LOOP_LENGTH = 3;

/** Runs of automatic compactions by one layer, each in the turn of the one before or in the next. */
function runsOf(compactions: Cut[]): Cut[][] {
  const runs: Cut[][] = [];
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
  version: 3,
  needs: [],
  scope: "session",
  check({ conversation }) {
    const automatic = cutsOf(conversation).filter(({ isAutomatic }) => isAutomatic);
    const byLayer = Map.groupBy(automatic, ({ layer }) => layer);
    return [...byLayer].flatMap(([layer, ofLayer]) =>
      runsOf(ofLayer).map((run): Hit => {
        const [first, last] = [run[0], run.at(-1)] as [Cut, Cut];
        const entries = conversation.turns.slice(Math.max(0, first.turn - 1), last.turn);
        const calls = tally(entries.flatMap(toolCallsIn));
        const [repeated, times = 0] = [...calls].find(([, count]) => count >= LOOP_LENGTH) ?? [];
        return {
          severity: "warning",
          blame: last.blame,
          cost: { ...spentOnCuts(run), turns: entries.length },
          weight: run.length * (1 + times),
          message:
            `${layer === "engine" ? "The engine" : "Codex"} compacted ${run.length} times in ${describeTurns(first.turn, last.turn)}` +
            (repeated ? `, and the agent made the same call ${times} times: ${quote(repeated)}.` : "."),
          fix: "What is left after a compaction is too near the limit. Raise the limit, or keep less.",
          place: last.place,
        };
      }),
    );
  },
};
