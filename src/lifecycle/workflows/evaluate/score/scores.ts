import { promptTokens } from "../../../domain/engine/runtime-context.ts";
import { costOf, totalOf, UNPRICED, type Pricing } from "../../../domain/pricing.ts";
import { sum } from "../../../support/basics.ts";
import type { Performance } from "../play/player.ts";
import { SPEAKERS, type EvaluatedTurn, type Evaluation, type Scores, type Tally } from "../report.ts";
import { intervalOf, meanOf } from "./statistics.ts";

/** For each turn that needed something, the share that was there. */
export const sharesOf = (turns: EvaluatedTurn[], of: "held" | "inWindow" = "held"): number[] =>
  turns.filter(({ needed }) => needed > 0).map((turn) => turn[of] / turn.needed);

const addUp = (tallies: Tally[]): Tally => ({
  needed: sum(tallies, ({ needed }) => needed),
  held: sum(tallies, ({ held }) => held),
});

/** One set-up over all sessions. How it stands against the others is left open. */
export function scoresOf(performances: Performance[], pricing: Pricing): Scores {
  const turns = performances.flatMap((each) => each.turns);
  const beyondTail = addUp(performances.map((each) => each.beyondTail));
  const bills = performances.map((each) => each.summaries);
  const conversation = totalOf(performances.map((each) => each.conversation));
  const summaries = totalOf(bills.map(({ tokens }) => tokens));
  const all = totalOf([conversation, summaries]);
  const summariesCost = sum(bills, ({ cost }) => cost);
  const bySpeaker = SPEAKERS.map((by) => [by, addUp(performances.map((each) => each.bySpeaker[by]))]);
  return {
    host: performances[0]?.host ?? "spec",
    projection: [...new Set(performances.map(({ projection }) => projection))].join(", "),
    recall: meanOf(sharesOf(turns)),
    interval: intervalOf(sharesOf(turns)),
    needed: sum(turns, ({ needed }) => needed),
    windowRecall: meanOf(sharesOf(turns, "inWindow")),
    beyondTail: { ...beyondTail, recall: beyondTail.needed > 0 ? beyondTail.held / beyondTail.needed : null },
    bySpeaker: Object.fromEntries(bySpeaker) as Scores["bySpeaker"],
    inputTokens: promptTokens(all),
    uncachedTokens: promptTokens(all) - all.cacheRead,
    outputTokens: all.output,
    weightedTokens: Math.round(costOf(all, UNPRICED)),
    cost: costOf(conversation, pricing) + summariesCost,
    summaries: {
      calls: sum(bills, ({ calls }) => calls),
      inputTokens: promptTokens(summaries),
      outputTokens: summaries.output,
      cost: summariesCost,
    },
    threads: turns.filter(({ newThread }) => newThread !== undefined).length,
    best: false,
    tiesWith: [],
    turns,
    misses: performances.flatMap((each) => each.misses),
    answers: performances.flatMap((each) => each.answers),
    warnings: [...new Set(performances.flatMap((each) => each.warnings))],
  };
}

/** It is the same whichever set-up these are of. */
export function ceilingOf(performances: Performance[], pricing: Pricing): Evaluation["ceiling"] {
  const total = totalOf(performances.map(({ whole }) => whole.total));
  // The turn of the pins and questions is as large as the one before.
  const requestTokens = performances.flatMap(({ whole: { requestTokens: sizes }, turns }) =>
    turns.map((_turn, index) => sizes[index] ?? sizes.at(-1) ?? 0),
  );
  return { cost: costOf(total, pricing), inputTokens: promptTokens(total), requestTokens };
}
