import { formatCost, type Pricing } from "../../../domain/pricing.ts";
import { formatShare } from "../../../support/basics.ts";
import { isScored, type EvaluatedRun, type ScoredRun } from "../report.ts";
import { sharesOf } from "./scores.ts";
import { isTie } from "./statistics.ts";

/** The model of the thread is no more exact than this. */
export const COST_TOLERANCE = 0.05;

const recallOf = ({ recall }: ScoredRun): number => recall ?? 1;
const ties = (a: ScoredRun, b: ScoredRun): boolean => a.tiesWith.includes(b.label);
const isCheaper = (a: ScoredRun, b: ScoredRun): boolean => a.cost * (1 + COST_TOLERANCE) < b.cost;
const recallsMore = (a: ScoredRun, b: ScoredRun): boolean => recallOf(a) > recallOf(b) && !ties(a, b);
const beats = (a: ScoredRun, b: ScoredRun): boolean =>
  (isCheaper(a, b) && !recallsMore(b, a)) || (recallsMore(a, b) && !isCheaper(b, a));

/** Says of each run which others it ties with, and whether it is one of the best trade-offs. */
export function ranked(runs: EvaluatedRun[]): EvaluatedRun[] {
  const tiesOf = (run: ScoredRun): string[] =>
    runs.flatMap((other) =>
      other !== run && isScored(other) && isTie(sharesOf(run.turns), sharesOf(other.turns)) ? other.label : [],
    );
  const tied = runs.map((run) => (isScored(run) ? { ...run, tiesWith: tiesOf(run) } : run));
  const scored = tied.filter(isScored);
  return tied.map((run) => (isScored(run) ? { ...run, best: !scored.some((other) => beats(other, run)) } : run));
}

/** Names the cheapest set-up whose recall cannot be told from the highest, and its nearest rival. */
export function verdictOn(runs: EvaluatedRun[], pricing: Pricing): string {
  const scored = runs.filter(isScored).toSorted((a, b) => a.cost - b.cost);
  const [cheapest] = scored;
  const [top] = scored.toSorted((a, b) => recallOf(b) - recallOf(a));
  if (!cheapest || !top) return "No set-up ran to the end.";
  const price = ({ cost }: ScoredRun): string => formatCost(cost, pricing);
  const figures = (run: ScoredRun): string => `${formatShare(recallOf(run))} recall for ${price(run)}`;
  if (top.recall === null)
    return `No tool call here used a name from an earlier turn, so add pins or questions to measure recall; ${cheapest.label} is cheapest, at ${price(cheapest)}.`;
  if (scored.length === 1) return `${top.label} has ${figures(top)}.`;

  const choice = scored.find((run) => run === top || ties(run, top)) ?? top;
  const others = scored.filter((run) => run !== choice);
  const equal = others.find((run) => ties(run, choice) && !isCheaper(choice, run) && !isCheaper(run, choice));
  if (equal) return `It is a tie: ${choice.label} has ${figures(choice)}, and ${equal.label} has ${figures(equal)}.`;

  const lead = `Use ${choice.label}: ${figures(choice)}`;
  const thriftier = others.findLast((run) => run.best && isCheaper(run, choice));
  if (thriftier) {
    const saving = formatShare(1 - thriftier.cost / choice.cost);
    return `${lead}; to save ${saving}, use ${thriftier.label}, which has ${formatShare(recallOf(thriftier))}.`;
  }
  const [rival = top] = others.toSorted((a, b) => recallOf(b) - recallOf(a));
  return ties(rival, choice)
    ? `${lead}; ${rival.label} ties with it on recall, and costs ${(rival.cost / choice.cost).toFixed(1)} times as much.`
    : `${lead}; the next best, ${rival.label}, has ${figures(rival)}.`;
}
