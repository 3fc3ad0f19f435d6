import { configuredPricing, formatCost, UNPRICED, type Pricing } from "../../domain/pricing.ts";
import { DEFAULT_CONTEXT_WINDOW } from "../../domain/projection/limits.ts";
import { modelLabel } from "../../domain/settings/model-label.ts";
import { configuredWindowOf } from "../../domain/settings/providers.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { PluginPolicy } from "../../runtime/plugins/plugin-host.ts";
import { checkSetup } from "../../runtime/session/setup-change.ts";
import { plural, sum } from "../../support/basics.ts";
import { messageOf } from "../../support/errors.ts";
import { idAt } from "../../support/kept-results.ts";
import { masked } from "../../support/secrets.ts";
import { askedOf, askedOfAll, spelledIn } from "./asked.ts";
import { KeptEvaluations } from "./kept.ts";
import type { Job, ReadSession } from "./lane.ts";
import { Lanes, type StartLane } from "./lanes.ts";
import type { Performance } from "./play/player.ts";
import type { Question } from "./questions.ts";
import { REPORT_VERSION, type EvaluatedRun, type Evaluation, type Spending } from "./report.ts";
import { notesOn } from "./score/notes.ts";
import { ceilingOf, scoresOf } from "./score/scores.ts";
import { ranked, verdictOn } from "./score/verdict.ts";
import { readSessions, type Input } from "./sources.ts";
import { newTill, spendingIn, spendingPricingOf, type Allowance } from "./summaries/purse.ts";
import { candidatesOf, type Candidate } from "./sweep.ts";
import { trustedIn } from "./trusted.ts";

const PROGRESS_MS = 200;

export interface EvaluationRequest {
  inputs: Input[];
  /** What the set-ups have in common. */
  setup: Setup;
  engines: string[];
  /** Each as `KEY=V1,V2`. */
  sweeps: string[];
  pins: string[];
  questions: Question[];
}

export interface EvaluationProgress {
  /** In turns, over all set-ups. */
  done: number;
  total: number;
}

export interface Surroundings extends PluginPolicy {
  home: string;
  signal: AbortSignal;
  /** Asked before a real model is paid anything. With no allowance, the evaluation ends there. */
  allow(estimate: Spending, model: string): Promise<Allowance | undefined>;
  onProgress?(progress: EvaluationProgress): void;
  startLane?: StartLane;
}

export const describeSpending = ({ calls, cost, unit }: Spending): string =>
  `${plural(calls, "call")}, for ${formatCost(cost, { unit })}`;

/** By session, as far as it came. */
interface Outcome extends Candidate {
  performances: Performance[];
  failure?: string;
}

/** A price in the evaluation's own config asks what the sessions would cost at that. Otherwise their ledgers say. */
function pricingOf(setup: Setup, sessions: ReadSession[]): Pricing {
  const longestFirst = sessions.toSorted((a, b) => b.turns - a.turns);
  const known = [
    configuredPricing(setup.providers, setup),
    ...longestFirst.map(({ model }) => configuredPricing(setup.providers, { model })),
    ...longestFirst.map(({ pricing }) => pricing),
  ];
  return known.find((pricing) => pricing !== undefined) ?? UNPRICED;
}

function runOf({ label, setup, performances, failure }: Outcome, sessions: number, pricing: Pricing): EvaluatedRun {
  const { engine, tokenBudget = configuredWindowOf(setup) ?? DEFAULT_CONTEXT_WINDOW } = setup;
  const named = { label, engine, tokenBudget };
  if (failure === undefined && sessions > 0 && performances.flat().length === sessions)
    return { ...named, ...scoresOf(performances, pricing) };
  return { ...named, failure: failure ?? "Cancelled", recall: null, cost: null, misses: [] };
}

/** Plays sessions through each set-up, side by side, and keeps the result. Undefined if spending was refused. */
export async function evaluate(request: EvaluationRequest, around: Surroundings): Promise<Evaluation | undefined> {
  const { home, signal } = around;
  const { setup, pins, questions } = request;
  const candidates = await candidatesOf(checkSetup(setup), request.engines, request.sweeps);
  const setups = candidates.map((candidate) => candidate.setup);
  await using lanes = new Lanes(home, signal, around.startLane);
  const sought = [...pins, ...questions.map(({ expect }) => expect)];
  const { sessions, skipped } = await readSessions(request.inputs, sought, lanes, around);
  const pricing = pricingOf(setup, sessions);
  const common = { pricing, trusted: await trustedIn(setups, around) };

  async function playAll(allowance?: Allowance): Promise<{ outcomes: Outcome[]; spent: Spending }> {
    const outcomes = candidates.map((candidate): Outcome => ({ ...candidate, performances: [] }));
    const [till, progress] = [newTill(), new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))];
    const total = sum(sessions, ({ turns }) => turns) * outcomes.length;
    using _ticking = setInterval(() => around.onProgress?.({ done: Atomics.load(progress, 0), total }), PROGRESS_MS);
    const pairs = outcomes.flatMap((outcome) => sessions.map((read, session) => ({ outcome, read, session })));
    await lanes.each(pairs, async (lane, { outcome, read, session }) => {
      if (outcome.failure !== undefined) return;
      const own = {
        session,
        digest: read.digest,
        path: read.path,
        ...askedOf(read, request),
        setup: outcome.setup,
      };
      try {
        outcome.performances[session] = await lane.play({ ...common, ...own, till, allowance, progress } satisfies Job);
      } catch (error) {
        if (!signal.aborted) outcome.failure ??= `${sessions.length > 1 ? `${read.title}: ` : ""}${messageOf(error)}`;
      }
    });
    return { outcomes, spent: spendingIn(till, spendingPricingOf(setup)) };
  }

  // The first pass pays nothing. If it needed no answer that was not at hand, it is the result.
  let { outcomes, spent } = await playAll();
  if (spent.calls > 0) {
    const allowance = signal.aborted ? undefined : await around.allow(spent, modelLabel(setup));
    if (!allowance) return undefined;
    ({ outcomes, spent } = await playAll(allowance));
  }

  const runs = ranked(outcomes.map((outcome) => runOf(outcome, sessions.length, pricing)));
  const whole = outcomes.find((_outcome, index) => runs[index]?.failure === undefined)?.performances;
  const found = new Set(whole?.flatMap((each) => each.found));
  const neverSaid = sought.filter((text) => !sessions.some((read) => found.has(spelledIn(read, text))));
  const now = new Date();
  const evaluation = masked<Evaluation>({
    version: REPORT_VERSION,
    id: idAt(now),
    title: sessions.length === 1 ? (sessions[0]?.title ?? "") : plural(sessions.length, "session"),
    createdAt: now.toISOString(),
    cancelled: signal.aborted,
    verdict: verdictOn(runs, pricing),
    sessions: sessions.map(({ title, path, session, turns, digest }) => ({ title, path, session, turns, digest })),
    skipped,
    model: modelLabel(setup),
    pricing,
    spent,
    ceiling: whole ? ceilingOf(whole, pricing) : null,
    runs,
    notes: notesOn({ runs, sessions, setup, pricing, neverSaid }),
  });
  if (signal.aborted && !whole) return evaluation;
  await new KeptEvaluations(home)
    .keep(evaluation, { setups, ...askedOfAll(sessions, request) }, lanes.scratch)
    .catch((error: unknown) => evaluation.notes.push(`This result could not be kept: ${messageOf(error)}`));
  return evaluation;
}
