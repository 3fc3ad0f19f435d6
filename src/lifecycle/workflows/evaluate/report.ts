import type { Costs } from "../../analysis/views/costs.ts";
import type { Pricing } from "../../domain/pricing.ts";
import type { HostId } from "../../domain/settings/choices.ts";
import type { PinAtTurn } from "../../domain/views/pin.ts";
import type { Diff } from "../../support/diff.ts";

// What `evaluate --json` prints, and what is kept.

export const REPORT_VERSION = 1;

export const SPEAKERS = ["user", "assistant", "toolCall", "toolResult"] as const;
export type Speaker = (typeof SPEAKERS)[number];

export interface Tally {
  needed: number;
  held: number;
}

/** What took the last copy of a fact out of the context. */
export interface Loss {
  step: "assemble" | "project" | "native-compaction" | "model-turn";
  turn: number;
  cause: string;
}

export interface Miss {
  fact: string;
  kind: "path" | "identifier" | "url" | "command" | "pin" | "question";
  /** Its place in `sessions`. */
  session: number;
  /** The turn that needed it. Pins and questions have the turn after the last. */
  turn: number;
  /** That turn among the entries of its file. */
  entry?: number;
  /** Its last mention before that. Turn 0 is an imported history. */
  said: { turn: number; by: Speaker };
  lost: Loss;
}

export interface EvaluatedTurn extends Tally {
  session: number;
  turn: number;
  /** The turn's largest request. */
  requestTokens: number;
  /** How many of the needed facts a plain window of the same size would have held. */
  inWindow: number;
  newThread?: string;
  /** By Codex or the built-in runtime. */
  compactions: number;
  /** In the turn of the pins and questions, how each fared. */
  probes?: Pick<EvaluatedTurn, "held" | "inWindow">[];
}

/** What only turns that really ran can show. */
export interface RealFigures {
  sessionId: string;
  /** The model, and where its requests went. */
  modelLabel: string;
  totals: Costs & { nativeCompactions: number; engineCompactions: number };
  /** Each pinned text in the last request. */
  pins: ({ text: string } & Omit<PinAtTurn, "turn">)[];
  failures: string[];
  /** For each turn, this run's request against the first run's. The first run has none. */
  diffs: (Diff | null)[];
}

export interface Scores {
  host: HostId;
  /** As it came out. `none` leaves the history to the runtime. */
  projection: string;
  /** On Codex it was projected as `structured`, which OpenClaw lacks. */
  isOursAlone?: boolean;
  /** The mean over the turns that needed something, from 0 to 1. Null when none did. */
  recall: number | null;
  /** Its 95% interval. */
  interval: [low: number, high: number] | null;
  needed: number;
  /** The recall of a plain window of the newest messages, as large as each of this set-up's requests. */
  windowRecall: number | null;
  /** The facts whose last mention was no longer in the request word for word. */
  beyondTail: Tally & { recall: number | null };
  /** By who last mentioned the fact. */
  bySpeaker: Record<Speaker, Tally>;
  /** These four and `cost` are of every model call, those in `summaries` included. */
  inputTokens: number;
  uncachedTokens: number;
  outputTokens: number;
  weightedTokens: number;
  /** In the unit of `pricing`. */
  cost: number;
  /** The engine's model calls, and those of compactions. */
  summaries: { calls: number; inputTokens: number; outputTokens: number; cost: number };
  threads: number;
  /** Those of OpenClaw's memory flushes. They are in `cost` and the tokens too. */
  flushCost?: number;
  /** The names that the user gave and that the last request lacks. */
  forgotten?: string[];
  /** It is the one that the verdict recommends. */
  best: boolean;
  /** The set-ups whose recall is shown to be the same as this one's. */
  tiesWith: string[];
  turns: EvaluatedTurn[];
  misses: Miss[];
  /** What the model said to each question, where one was asked. */
  answers: { session: number; ask: string; answer: string; correct: boolean }[];
  warnings: string[];
  /** Where the turns really ran, in a session of their own. Such a run has no misses, and only pins count as needed. */
  real?: RealFigures;
}

interface Named {
  label: string;
  engine: string;
  /** Absent in a comparison. */
  tokenBudget?: number;
  /** The engine's own, masked. */
  settings?: Record<string, unknown>;
  /** It is what the gateway runs now. */
  isCurrent?: boolean;
}

export type ScoredRun = Named & Scores & { failure?: undefined };
export type FailedRun = Named & { failure: string; recall: null; cost: null; misses: [] };
export type EvaluatedRun = ScoredRun | FailedRun;

export const isScored = (run: EvaluatedRun): run is ScoredRun => run.failure === undefined;

export const failedRun = (named: Named, failure: string): FailedRun => ({
  ...named,
  failure,
  recall: null,
  cost: null,
  misses: [],
});

/** Names a result after the time at which it was made. */
export const idAt = (time: Date): string => time.toISOString().replace(/[:.]/g, "-");

export interface EvaluatedSession {
  title: string;
  path: string;
  /** In OpenClaw's store. */
  session?: string;
  turns: number;
  /** Of its messages, so that a baseline is known to be of the same ones. */
  digest: string;
}

/** The set-up that the sessions really had, over the calls that their files show. In the unit of `pricing`. */
export interface Calibration {
  modelled: number;
  real: number;
}

/** Sets what a path in `openclaw.json` leads to or, with `adds`, puts a text into that list. */
export interface ConfigEdit {
  path: (string | number)[];
  value: unknown;
  adds?: true;
}

export interface Recommendation {
  /** Of the set-up that it leads to. */
  label: string;
  file: string;
  edits: ConfigEdit[];
  /** Masked. Absent where the file cannot be edited, and `obstacle` says why. */
  diff?: Diff;
  obstacle?: string;
  /** Over these sessions, and for a month at their rate. */
  saving: number;
  monthlySaving: number;
  /** The names that are needed or that the user gave, which it loses and today's set-up keeps. */
  forgets: string[];
}

export interface Evaluation {
  version: number;
  /** Names it among the kept results. */
  id: string;
  title: string;
  /** In ISO 8601. */
  createdAt: string;
  cancelled: boolean;
  /** It is a comparison: a scenario's turns ran on the real runtime, and nothing is modelled. */
  isReal?: boolean;
  /** One sentence to act on. */
  verdict: string;
  /** These two are of a gateway. There is no change where the verdict is to keep what runs, or cannot tell. */
  calibration?: Calibration | null;
  change?: Recommendation | null;
  sessions: EvaluatedSession[];
  skipped: { path: string; session?: string; reason: string }[];
  /** The model that wrote the summaries. */
  model: string;
  pricing: Pricing;
  /** What was really paid to that model this time. */
  spent: Spending;
  /** The whole history in every request, with no limit: its recall is 1. */
  ceiling: { cost: number; inputTokens: number; requestTokens: number[] } | null;
  runs: EvaluatedRun[];
  /** What a reader has to know to read the figures fairly. */
  notes: string[];
}

export interface Spending {
  calls: number;
  cost: number;
  unit: Pricing["unit"];
}

/** A result that was cancelled before it had any figures, and that cost nothing, is not. */
export const isWorthKeeping = ({ cancelled, runs, spent }: Evaluation): boolean =>
  !cancelled || spent.calls > 0 || runs.some((run) => isScored(run) && run.inputTokens > 0);
