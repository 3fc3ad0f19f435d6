import { formatCost, type Pricing } from "../../../domain/pricing.ts";
import { formatShare, plural } from "../../../support/basics.ts";
import { isScored, type Calibration, type EvaluatedRun, type Recommendation, type ScoredRun } from "../report.ts";
import { sharesOf } from "./scores.ts";
import { standingOf, type Standing } from "./statistics.ts";
/** The model is no more exact than this. */
export const COST_TOLERANCE = 0.05;
/** A model that is further from the sessions' real cost says nothing of what a change would save. */
const MAX_CALIBRATION_ERROR = 0.15;
const LISTED_NAMES = 3;

export interface Grounds {
  pricing: Pricing;
  /** Of a gateway. Without `calibration`, what it runs now could not be played. */
  gateway?: { calibration?: Calibration; days: number; canBeSet(run: ScoredRun): boolean };
}

export interface Decision {
  /** With `best` and `tiesWith` filled in. */
  runs: EvaluatedRun[];
  verdict: string;
  /** On a gateway, a set-up to change to. */
  change?: Pick<Recommendation, "label" | "saving" | "monthlySaving" | "forgets">;
}

const recallOf = ({ recall }: ScoredRun): number => recall ?? 1;
const isCheaper = (a: ScoredRun, b: ScoredRun): boolean => a.cost * (1 + COST_TOLERANCE) < b.cost;
const standing = (a: ScoredRun, b: ScoredRun): Standing => standingOf(sharesOf(a.turns), sharesOf(b.turns));

function forgottenBy(run: ScoredRun, other: ScoredRun): string[] {
  const lostBy = ({ misses, forgotten = [] }: ScoredRun): Set<string> =>
    new Set([...misses.map(({ fact }) => fact), ...forgotten]);
  return [...lostBy(run).difference(lostBy(other))];
}

/** Where the figures cannot tell, only one that loses nothing more is as good. */
function isAsGood(run: ScoredRun, other: ScoredRun): boolean {
  const stands = standing(run, other);
  return stands === "cannot tell"
    ? recallOf(run) >= recallOf(other) && forgottenBy(run, other).length === 0
    : stands !== "worse";
}

/** The one rule: the cheapest set-up that recalls as well as `reference`, unless that saves nothing and gains nothing. */
function choiceAmong(cheapestFirst: ScoredRun[], reference: ScoredRun): ScoredRun {
  const gains = (run: ScoredRun): boolean =>
    isCheaper(run, reference) || (standing(run, reference) === "better" && !isCheaper(reference, run));
  const sound = cheapestFirst.filter((run) => isAsGood(run, reference) && gains(run));
  const asCheap = sound.filter((run) => !isCheaper(sound[0] ?? run, run));
  return asCheap.toSorted((a, b) => recallOf(b) - recallOf(a))[0] ?? reference;
}

class Wording {
  readonly #pricing: Pricing;

  constructor(pricing: Pricing) {
    this.#pricing = pricing;
  }

  price(cost: number): string {
    return formatCost(cost, this.#pricing);
  }

  figures({ recall, cost }: ScoredRun): string {
    return recall === null ? this.price(cost) : `${formatShare(recall)} recall for ${this.price(cost)}`;
  }

  /** Why the nearest other set-up was not chosen. */
  rival(choice: ScoredRun, cheapestFirst: ScoredRun[]): string {
    const others = cheapestFirst.filter((run) => run !== choice);
    const rival = others.findLast((run) => isCheaper(run, choice)) ?? others[0];
    if (!rival) return "";
    const outcomes: Record<Standing, string> = {
      better: "recalls more",
      worse: "recalls less",
      tie: "ties on recall",
      "cannot tell": "there is too little evidence to tell their recall apart",
    };
    const outcome = outcomes[standing(rival, choice)];
    return ` ${rival.label} has ${this.figures(rival)}${choice.recall === null ? "" : `, and ${outcome}`}.`;
  }
}

function amongEngines(eligible: ScoredRun[], words: Wording): { choice?: ScoredRun; verdict: string } {
  const [[cheapest], [top]] = [eligible, eligible.toSorted((a, b) => recallOf(b) - recallOf(a))];
  if (!cheapest || !top) return { verdict: "No set-up that OpenClaw can run came to the end." };
  if (top.recall === null)
    return {
      verdict: `Cannot tell: nothing that was said earlier was needed later, so add pins to measure recall. ${cheapest.label} is cheapest, at ${words.price(cheapest.cost)}.`,
    };
  if (eligible.length === 1) return { choice: top, verdict: `${top.label} has ${words.figures(top)}.` };
  const choice = choiceAmong(eligible, top);
  // One that costs no more stays in the running until it is shown to recall less.
  const equal = eligible.find((run) => run !== choice && !isCheaper(choice, run) && standing(run, choice) !== "worse");
  if (!equal)
    return { choice, verdict: `Use ${choice.label}: ${words.figures(choice)}.${words.rival(choice, eligible)}` };
  const lead = standing(equal, choice) === "tie" ? "It is a tie" : "Cannot tell, for too little evidence";
  return {
    verdict: `${lead}: ${choice.label} has ${words.figures(choice)}, and ${equal.label} has ${words.figures(equal)}.`,
  };
}

function onGateway(
  eligible: ScoredRun[],
  words: Wording,
  { calibration, days }: NonNullable<Grounds["gateway"]>,
): Omit<Decision, "runs"> & { choice?: ScoredRun } {
  const current = eligible.find(({ isCurrent }) => isCurrent);
  if (!current || !calibration)
    return {
      verdict:
        "Cannot tell: what the gateway runs now could not be played, or its sessions have no token counts, so nothing checks the model. Nothing is recommended.",
    };
  const { modelled, real } = calibration;
  const error = Math.abs(modelled / real - 1);
  if (error > MAX_CALIBRATION_ERROR)
    return {
      verdict: `The model is ${formatShare(error)} off for these sessions: it gives ${words.price(modelled)}, and they really cost ${words.price(real)}. So nothing is recommended on cost.`,
    };

  const choice = choiceAmong(eligible, current);
  if (choice === current)
    return { choice, verdict: `Keep what you have: ${words.figures(current)}.${words.rival(current, eligible)}` };
  const saving = current.cost - choice.cost;
  const change = {
    label: choice.label,
    saving,
    monthlySaving: (saving * 30) / days,
    forgets: forgottenBy(choice, current),
  };
  const { forgets } = change;
  const gain = isCheaper(choice, current)
    ? `saves ${formatShare(saving / current.cost)}, or ${words.price(change.monthlySaving)} a month at the present rate`
    : "costs the same";
  const loss =
    forgets.length === 0
      ? "It forgets nothing that is kept now"
      : `It would forget ${plural(forgets.length, "more name")}, such as ${forgets.slice(0, LISTED_NAMES).join(", ")}`;
  return {
    choice,
    change,
    verdict: `Change to ${choice.label}: it ${gain}. It has ${words.figures(choice)}, against ${words.figures(current)}. ${loss}.`,
  };
}

const naming = (lead: string, runs: EvaluatedRun[]): string =>
  runs.length > 0 ? ` ${lead}: ${runs.map(({ label }) => label).join("; ")}.` : "";

/** The sentence, the table and the plot all follow from this. */
export function decide(runs: EvaluatedRun[], { pricing, gateway }: Grounds): Decision {
  const isWhole = (run: EvaluatedRun): run is ScoredRun => isScored(run) && !run.real?.failures.length;
  const scored = runs.filter(isWhole).toSorted((a, b) => a.cost - b.cost);
  const eligible = scored.filter((run) => !run.isOursAlone && (run.isCurrent || (gateway?.canBeSet(run) ?? true)));
  const words = new Wording(pricing);
  const { choice, verdict, ...rest } = gateway ? onGateway(eligible, words, gateway) : amongEngines(eligible, words);
  const [barred, failed] = [scored.filter((run) => !eligible.includes(run)), runs.filter((run) => !isWhole(run))];
  const tiesOf = (run: ScoredRun): string[] =>
    scored.flatMap((other) => (other !== run && standing(run, other) === "tie" ? other.label : []));
  return {
    ...rest,
    runs: runs.map((run) => (isScored(run) ? { ...run, best: run === choice, tiesWith: tiesOf(run) } : run)),
    verdict:
      scored.length === 0
        ? "No set-up ran to the end."
        : verdict + naming("Left out, since OpenClaw cannot be set so", barred) + naming("Failed", failed),
  };
}
