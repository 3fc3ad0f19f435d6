import { setting } from "../../domain/settings/gateway-settings.ts";
import { costOfAll } from "../../domain/views/cost.ts";
import { formatCount, formatShare, plural, sum } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { cutsOf, itemsOf, perCut, sizesOf, type Cut } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import type { Rule } from "../findings/rule.ts";
import { costOfCarrying, sizedCallsOf } from "../findings/spending.ts";
import { listed } from "../findings/wording.ts";
const MIN_COMPACTIONS = 3;
const MIN_TOKENS = 2000;
/** A summary that grows by this share of what is new no longer shortens it. One that is this share of its context crowds it. */
const TOO_MUCH = 1 / 4;

/** In bytes: the summaries that it left, and what else it dropped. */
const summarySizesOf = perCut((cut): { summaries: number; news: number } => {
  const { fates } = itemsOf(cut);
  return {
    summaries: sum(fates, ({ after }) => (after?.kind === "summary" ? after.bytes : 0)),
    news: sum(fates, ({ fate, item }) => (fate === "dropped" && item.kind === "conversation" ? item.bytes : 0)),
  };
});
const sizeOf = (cut: Cut): number => summarySizesOf(cut).summaries;

function repeatedShareOf(cut: Cut): number {
  const lines = (cut.summary() ?? "").split(/\n|(?<=[.。])\s/).map((line) => line.trim());
  return 1 - sum([...new Set(lines)], ({ length }) => length) / (sum(lines, ({ length }) => length) || Infinity);
}

function hitOf(run: Cut[]): Hit[] {
  const [first, last] = [run[0], run.at(-1)] as [Cut, Cut];
  const [from, to] = [sizeOf(first), sizeOf(last)];
  if (run.length < MIN_COMPACTIONS || to < from * 2 || estimateTokensIn(to) < MIN_TOKENS) return [];
  const news = sum(run.slice(1), (cut) => summarySizesOf(cut).news);
  const repeated = last.summary() ? repeatedShareOf(last) : 0;
  if (to - from < news * TOO_MUCH && to < sizesOf(last).before * TOO_MUCH && repeated < 1 / 2) return [];

  const calls = sizedCallsOf(last.entry.conversation);
  const carried = run.slice(1).map((cut, at) => {
    const [since, until] = [cut.step.startedAt, run[at + 2]?.step.startedAt ?? Infinity];
    const carriers = calls.filter((call) => call.at > since && call.at <= until);
    return costOfCarrying(estimateTokensIn(sizeOf(cut) - from), carriers);
  });
  const [small, large, added] = [from, to, news].map((bytes) => formatCount(estimateTokensIn(bytes)));
  return [
    {
      severity: "warning",
      blame: last.blame,
      weight: to,
      cost: costOfAll(carried),
      message:
        `Over ${run.length} compactions the summary grew from about ${small} to ${large} tokens, for ${added} of new messages` +
        (repeated >= TOO_MUCH ? `, and ${formatShare(repeated)} of it is repeats.` : "."),
      evidence: listed(run, (cut) => `Turn ${cut.turn}: about ${plural(estimateTokensIn(sizeOf(cut)), "token")}`),
      fix: `Have the summarizer rewrite the earlier summary and not add to it, or try another ${setting("agents.defaults.compaction.model")}. /new starts without it.`,
      place: last.place,
    },
  ];
}

export const growingSummary: Rule = {
  id: "growing-summary",
  version: 1,
  needs: [],
  scope: "session",
  check({ conversation }) {
    const cuts = cutsOf(conversation);
    if (cuts.length < MIN_COMPACTIONS) return undefined;
    const runs = new Map<Cut, Cut[]>();
    for (const cut of cuts) {
      const { previous } = cut;
      const run = (previous && sizeOf(previous) > 0 && sizeOf(cut) >= sizeOf(previous) && runs.get(previous)) || [];
      run.push(cut);
      runs.set(cut, run);
    }
    return [...new Set(runs.values())].flatMap(hitOf);
  },
};
