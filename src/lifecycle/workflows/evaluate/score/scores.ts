import { promptTokens } from "../../../domain/engine/runtime-context.ts";
import { costOf, totalOf, UNPRICED, type Pricing, type Tokens } from "../../../domain/pricing.ts";
import { sum } from "../../../support/basics.ts";
import type { ReadSession } from "../lane.ts";
import type { PlayedSession } from "../play/player.ts";
import { SPEAKERS, type Calibration, type EvaluatedTurn, type Evaluation, type Scores, type Tally } from "../report.ts";
import { intervalOf, meanOf } from "./statistics.ts";

/** For each turn that needed something, and for each pin and question, the share that was there. */
export const sharesOf = (turns: EvaluatedTurn[], of: "held" | "inWindow" = "held"): number[] =>
  turns
    .filter(({ needed }) => needed > 0)
    .flatMap((turn) => turn.probes?.map((probe) => probe[of]) ?? turn[of] / turn.needed);

const addUp = (tallies: Tally[]): Tally => ({
  needed: sum(tallies, ({ needed }) => needed),
  held: sum(tallies, ({ held }) => held),
});

const bySpeakerIn = (plays: PlayedSession[]): Scores["bySpeaker"] =>
  Object.fromEntries(SPEAKERS.map((by) => [by, addUp(plays.map((each) => each.bySpeaker[by]))])) as Scores["bySpeaker"];

/** What follows from a run's turns and tokens alone. How it stands against the others is left open. */
export function figuresOf(turns: EvaluatedTurn[], all: Tokens): Omit<Scores, "host" | "projection" | "cost"> {
  return {
    recall: meanOf(sharesOf(turns)),
    interval: intervalOf(sharesOf(turns)),
    needed: sum(turns, ({ needed }) => needed),
    windowRecall: null,
    beyondTail: { ...addUp([]), recall: null },
    bySpeaker: bySpeakerIn([]),
    inputTokens: promptTokens(all),
    uncachedTokens: promptTokens(all) - all.cacheRead,
    outputTokens: all.output,
    weightedTokens: Math.round(costOf(all, UNPRICED)),
    summaries: { calls: 0, inputTokens: 0, outputTokens: 0, cost: 0 },
    threads: turns.filter(({ newThread }) => newThread !== undefined).length,
    best: false,
    tiesWith: [],
    turns,
    misses: [],
    answers: [],
    warnings: [],
  };
}

/** One set-up over all sessions. */
export function scoresOf(plays: PlayedSession[]): Scores {
  const turns = plays.flatMap((each) => each.turns);
  const beyondTail = addUp(plays.map((each) => each.beyondTail));
  const bills = plays.map((each) => each.summaries);
  const summaries = totalOf(bills.map(({ tokens }) => tokens));
  const summariesCost = sum(bills, ({ cost }) => cost);
  const flushCost = sum(plays, ({ flushes, pricing }) => costOf(flushes, pricing));
  return {
    ...figuresOf(turns, totalOf([summaries, ...plays.flatMap((each) => [each.conversation, each.flushes])])),
    host: plays[0]?.host ?? "spec",
    projection: [...new Set(plays.map(({ projection }) => projection))].join(", "),
    isOursAlone: plays.some(
      (each) => each.projection === "structured" && each.turns.some(({ newThread }) => newThread),
    ),
    windowRecall: meanOf(sharesOf(turns, "inWindow")),
    beyondTail: { ...beyondTail, recall: beyondTail.needed > 0 ? beyondTail.held / beyondTail.needed : null },
    bySpeaker: bySpeakerIn(plays),
    cost: sum(plays, (each) => costOf(each.conversation, each.pricing)) + summariesCost + flushCost,
    flushCost,
    forgotten: [...new Set(plays.flatMap((each) => each.forgotten))],
    summaries: {
      calls: sum(bills, ({ calls }) => calls),
      inputTokens: promptTokens(summaries),
      outputTokens: summaries.output,
      cost: summariesCost,
    },
    misses: plays.flatMap((each) => each.misses),
    answers: plays.flatMap((each) => each.answers),
    warnings: [...new Set(plays.flatMap((each) => each.warnings))],
  };
}

/** It is the same whichever set-up these are of. */
export function ceilingOf(plays: PlayedSession[]): Evaluation["ceiling"] {
  const total = totalOf(plays.map(({ whole }) => whole.total));
  // The turn of the pins and questions is as large as the one before.
  const requestTokens = plays.flatMap(({ whole: { requestTokens: sizes }, turns }) =>
    turns.map((_turn, index) => sizes[index] ?? sizes.at(-1) ?? 0),
  );
  return {
    cost: sum(plays, ({ whole, pricing }) => costOf(whole.total, pricing)),
    inputTokens: promptTokens(total),
    requestTokens,
  };
}

/** Like with like: a memory flush is in no session's files, and a summary only in some. */
export function calibrationOf(
  plays: PlayedSession[],
  sessions: ReadSession[],
  { unit }: Pricing,
): Calibration | undefined {
  const pairs = sessions.map(({ real, pricing: own }, at) => {
    const { conversation, ofThreads, summaries } = plays[at] as PlayedSession;
    const pricing = unit === "usd" ? (own ?? (plays[at] as PlayedSession).pricing) : UNPRICED;
    const ofSummaries = real.showsSummaries
      ? unit === "usd"
        ? summaries.cost
        : costOf(summaries.tokens, pricing)
      : costOf(ofThreads, pricing);
    return {
      modelled: costOf(conversation, pricing) + ofSummaries,
      real: (unit === "usd" && real.dollars) || costOf(real.tokens, pricing),
    };
  });
  const known = pairs.filter(({ real }) => real > 0);
  return known.length > 0
    ? { modelled: sum(known, ({ modelled }) => modelled), real: sum(known, ({ real }) => real) }
    : undefined;
}
