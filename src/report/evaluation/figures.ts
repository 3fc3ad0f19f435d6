import { formatCost, type Pricing } from "../../lifecycle/domain/pricing.ts";
import { formatCount, formatShare, plural, shortCount, sum } from "../../lifecycle/support/basics.ts";
import {
  isScored,
  type ConfigEdit,
  type EvaluatedRun,
  type Evaluation,
  type Miss,
  type ScoredRun,
  type Speaker,
  type Tally,
} from "../../lifecycle/workflows/evaluate/report.ts";

// The words and figures of an evaluation, for the terminal, the window and the exported page alike.

export const SPEAKER_NAMES: Record<Speaker, string> = {
  user: "The user",
  assistant: "A reply",
  toolCall: "A tool call",
  toolResult: "A tool result",
};

export const shareOrDash = (share: number | null): string => (share === null ? "-" : formatShare(share));

export const shortCost = (cost: number, pricing: Pricing): string =>
  pricing.unit === "usd" ? formatCost(cost, pricing) : shortCount(cost);

export const costHeading = ({ unit }: Pricing): string => (unit === "usd" ? "Cost" : "Weighted tokens");

export const describeRecall = ({ recall, interval }: ScoredRun): string =>
  shareOrDash(recall) + (interval ? ` (${interval.map((bound) => Math.round(bound * 100)).join("-")})` : "");

export const describeBeyondTail = ({ beyondTail: { recall, needed } }: ScoredRun): string =>
  recall === null ? "none left" : `${formatShare(recall)} of ${formatCount(needed)}`;

export const describeLost = ({ needed, held }: Tally): string =>
  needed === 0 ? "-" : `${formatCount(needed - held)} of ${formatCount(needed)}`;

export const describeMissed = ({ lost }: Miss): string => `${lost.step} in turn ${lost.turn}`;

export function describeScope({ sessions, runs, model, isReal }: Evaluation): string {
  if (isReal) return `${plural(runs.find(isScored)?.turns.length ?? 0, "turn")}, really run for each set-up · ${model}`;
  const turns = sum(sessions, (session) => session.turns);
  const needed = runs.flatMap((run) => (run.failure === undefined ? [`${plural(run.needed, "name")} needed`] : []));
  const budgets = new Set(runs.map(({ tokenBudget }) => tokenBudget));
  const budget = budgets.size === 1 ? [`a budget of ${formatCount([...budgets][0] ?? 0)} tokens`] : [];
  return [plural(turns, "turn"), ...needed.slice(0, 1), ...budget, `summaries by: ${model}`].join(" · ");
}

export const nameOf = ({ label, isCurrent }: EvaluatedRun): string => (isCurrent ? `${label} (now)` : label);

export function describeCalibration({ calibration, pricing }: Evaluation): string | undefined {
  if (!calibration) return undefined;
  const [modelled, real] = [calibration.modelled, calibration.real].map((cost) => formatCost(cost, pricing));
  return `For the set-up that runs now, and the calls that its files show, the model gives ${modelled}. They really cost ${real}.`;
}

const describeSettings = ({ label, settings }: EvaluatedRun): string | never[] =>
  settings
    ? `${label} ran with ${Object.keys(settings).length > 0 ? JSON.stringify(settings) : "its default settings"}.`
    : [];

/** What a reader has to know to read the figures fairly. */
export const remarksOn = ({ runs, notes, skipped, spent }: Evaluation): string[] => [
  ...(spent.calls > 0
    ? [`The model was paid ${formatCost(spent.cost, spent)} for ${plural(spent.calls, "call")}.`]
    : []),
  ...runs.flatMap(describeSettings),
  ...notes,
  ...skipped.map(({ path, session, reason }) => `Skipped ${path}${session ? ` (${session})` : ""}: ${reason}`),
  ...runs.filter(isScored).flatMap(({ label, warnings }) => warnings.map((warning) => `${label}: ${warning}`)),
];

/** What failed, each with its set-up's name. */
export const failuresOf = ({ runs }: Evaluation): string[] =>
  runs.flatMap((run) =>
    (isScored(run) ? (run.real?.failures ?? []) : [run.failure]).map((failure) => `${run.label}: ${failure}`),
  );

export const describeEdit = ({ path, value }: ConfigEdit): string => `  ${path.join(".")}: ${JSON.stringify(value)}`;
