import { configuredPricing, formatCost, UNPRICED, type Pricing } from "../../domain/pricing.ts";
import { DEFAULT_CONTEXT_WINDOW } from "../../domain/projection/limits.ts";
import { modelLabel } from "../../domain/settings/model-label.ts";
import { configuredWindowOf } from "../../domain/settings/providers.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { PluginPolicy } from "../../runtime/plugins/plugin-host.ts";
import { checkSetup } from "../../runtime/session/setup-change.ts";
import { plural, sum } from "../../support/basics.ts";
import { messageOf } from "../../support/errors.ts";
import { masked } from "../../support/secrets.ts";
import { askedOf, askedOfAll, spelledIn } from "./asked.ts";
import { DEFAULT_ENGINES } from "./defaults.ts";
import { gatewayOf } from "./gateway/gateway.ts";
import { candidatesOn } from "./gateway/options.ts";
import { termsOf, type Footing } from "./jobs.ts";
import { KeptEvaluations } from "./kept.ts";
import type { Job, ReadSession } from "./lane.ts";
import { Lanes, type StartLane } from "./lanes.ts";
import type { PlayedSession } from "./play/player.ts";
import type { Question } from "./questions.ts";
import {
  failedRun,
  idAt,
  isWorthKeeping,
  REPORT_VERSION,
  type EvaluatedRun,
  type Evaluation,
  type Spending,
} from "./report.ts";
import { conclude, notesOnGateway } from "./score/conclusion.ts";
import { notesOn } from "./score/notes.ts";
import { ceilingOf, scoresOf } from "./score/scores.ts";
import { readSessions, type Input } from "./sources.ts";
import { newSpendingCounter, spendingIn, spendingPricingOf, type Allowance } from "./summaries/spending.ts";
import { candidatesOf, type Candidate } from "./sweep.ts";
import { admitted } from "./trusted.ts";

const PROGRESS_MS = 200;

export interface EvaluationRequest {
  inputs: Input[];
  /** What the set-ups have in common. */
  setup: Setup;
  /** Without any, the built-in ones or, for a gateway, whatever its operator can set. */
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
  /** Asked before an engine runs that a gateway has and the user did not name. By default it is `confirmPlugin`. */
  confirmFound?: PluginPolicy["confirmPlugin"];
  onProgress?(progress: EvaluationProgress): void;
  startLane?: StartLane;
}

export const describeSpending = ({ calls, cost, unit }: Spending): string =>
  `${plural(calls, "call")}, for ${formatCost(cost, { unit })}`;

/** By session, as far as it came. */
export interface Outcome extends Candidate {
  plays: PlayedSession[];
  failure?: string;
}

/** A price in the evaluation's own config asks what the sessions would cost at that. Otherwise their ledgers say. */
function pricingOf(setup: Setup, sessions: ReadSession[]): Pricing {
  const longestFirst = sessions.toSorted((a, b) => b.turns - a.turns);
  const known = [
    configuredPricing(setup.providers, setup),
    ...longestFirst.map(({ ranOn: { model } }) => configuredPricing(setup.providers, { model })),
    ...longestFirst.map(({ pricing }) => pricing),
  ];
  return known.find((pricing) => pricing !== undefined) ?? UNPRICED;
}

function runOf(
  { label, setup, plugin, isCurrent, plays, failure }: Outcome,
  sessions: ReadSession[],
  footing: Footing,
): EvaluatedRun {
  const played = sessions[0] ? termsOf(setup, sessions[0], footing).setup : setup;
  const { engine, tokenBudget = configuredWindowOf(setup) ?? DEFAULT_CONTEXT_WINDOW } = played;
  const named = { label, engine, tokenBudget, isCurrent, settings: plugin && (setup.plugins[plugin.id]?.config ?? {}) };
  if (failure === undefined && sessions.length > 0 && plays.flat().length === sessions.length)
    return { ...named, ...scoresOf(plays) };
  return failedRun(named, failure ?? "Cancelled");
}

/** Plays sessions through each set-up, side by side, and keeps the result. Undefined if spending was refused. */
export async function evaluate(request: EvaluationRequest, around: Surroundings): Promise<Evaluation | undefined> {
  const { home, signal } = around;
  const { setup, pins, questions, engines, sweeps } = request;
  const gateway = await gatewayOf(request.inputs);
  // A mistake in the request is refused before any session is read.
  const asked = gateway
    ? []
    : await candidatesOf(checkSetup(setup), engines.length > 0 ? engines : DEFAULT_ENGINES, sweeps);
  await using lanes = new Lanes(home, signal, around.startLane);
  const sought = [...pins, ...questions.map(({ expect }) => expect)];
  const { sessions, skipped } = await readSessions(request.inputs, sought, lanes, around);
  const offered = gateway ? await candidatesOn(gateway, sessions, request) : asked;
  const { candidates, trusted, declined } = await admitted(offered, gateway ? engines : undefined, around);
  const pricing = pricingOf(setup, sessions);
  const footing: Footing = { isOfGateway: gateway !== undefined, pricing };

  const jobOf = (candidate: Candidate, session: number): Omit<Job, "spendingCounter"> => {
    const read = sessions[session] as ReadSession;
    return { session, trusted, ...askedOf(read, request), ...termsOf(candidate.setup, read, footing) };
  };
  const current = candidates.find(({ isCurrent }) => isCurrent);
  // Its first turn shows what the engine adds. If that fails, so does its run, which says why.
  await lanes.run(current?.plugin && sessions.length > 0 ? [current] : [], async (lane, candidate) => {
    const first = await lane
      .play({ ...jobOf(candidate, 0), spendingCounter: newSpendingCounter() }, 1)
      .catch(() => undefined);
    footing.additionTokens = first?.additionTokens;
  });

  async function playAll(allowance?: Allowance): Promise<{ outcomes: Outcome[]; spent: Spending }> {
    const outcomes = candidates.map((candidate): Outcome => ({ ...candidate, plays: [] }));
    const [spendingCounter, progress] = [
      newSpendingCounter(),
      new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
    ];
    const total = sum(sessions, ({ turns }) => turns) * outcomes.length;
    using _ticking = setInterval(() => around.onProgress?.({ done: Atomics.load(progress, 0), total }), PROGRESS_MS);
    const pairs = outcomes.flatMap((outcome) => sessions.map(({ title }, session) => ({ outcome, title, session })));
    await lanes.run(pairs, async (lane, { outcome, title, session }) => {
      if (outcome.failure !== undefined) return;
      try {
        outcome.plays[session] = await lane.play({ ...jobOf(outcome, session), spendingCounter, allowance, progress });
      } catch (error) {
        if (!signal.aborted) outcome.failure ??= `${sessions.length > 1 ? `${title}: ` : ""}${messageOf(error)}`;
      }
    });
    return { outcomes, spent: spendingIn(spendingCounter, spendingPricingOf(setup)) };
  }

  // The first pass pays nothing. If it needed no answer that was not at hand, it is the result.
  let { outcomes, spent } = await playAll();
  if (spent.calls > 0) {
    const allowance = signal.aborted ? undefined : await around.allow(spent, modelLabel(setup));
    if (!allowance) return undefined;
    ({ outcomes, spent } = await playAll(allowance));
  }

  const played = outcomes.map((outcome) => runOf(outcome, sessions, footing));
  const ended = outcomes.filter((_outcome, index) => played[index]?.failure === undefined);
  const { runs, ...conclusion } = await conclude(played, ended, { gateway, sessions, pricing });
  const whole = ended[0]?.plays;
  const found = new Set(whole?.flatMap((each) => each.found));
  const neverSaid = sought.filter((text) => !sessions.some((read) => found.has(spelledIn(read, text))));
  const now = new Date();
  const evaluation = masked<Evaluation>({
    version: REPORT_VERSION,
    id: idAt(now),
    title: sessions.length === 1 ? (sessions[0]?.title ?? "") : plural(sessions.length, "session"),
    createdAt: now.toISOString(),
    cancelled: signal.aborted,
    ...conclusion,
    sessions: sessions.map(({ title, path, session, turns, digest }) => ({ title, path, session, turns, digest })),
    skipped,
    model: modelLabel(setup),
    pricing,
    spent,
    ceiling: whole ? ceilingOf(whole) : null,
    runs,
    notes: [
      ...(gateway ? notesOnGateway(gateway, { sessions, offered, declined }) : []),
      ...notesOn({ runs, sessions, setup, pricing, neverSaid }),
    ],
  });
  if (!isWorthKeeping(evaluation)) return evaluation;
  const recipe = { setups: candidates.map((each) => each.setup), footing, ...askedOfAll(sessions, request) };
  await new KeptEvaluations(home)
    .keep(evaluation, recipe)
    .catch((error: unknown) => evaluation.notes.push(`This result could not be kept: ${messageOf(error)}`));
  return evaluation;
}
