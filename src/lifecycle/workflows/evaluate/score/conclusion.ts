import type { Pricing } from "../../../domain/pricing.ts";
import { DEFAULT_CONTEXT_WINDOW } from "../../../domain/projection/limits.ts";
import { formatCount, plural } from "../../../support/basics.ts";
import { changeOf, editsFor } from "../gateway/edits.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { ReadSession } from "../lane.ts";
import type { PlayedSession } from "../play/player.ts";
import type { EvaluatedRun, Evaluation, ScoredRun } from "../report.ts";
import type { Candidate } from "../sweep.ts";
import { calibrationOf } from "./scores.ts";
import { decide } from "./verdict.ts";
const DAY_MS = 86_400_000;

/** Less than a day of use stands for a day. */
function daysOf(sessions: ReadSession[]): number {
  const [from, to] = [
    Math.min(...sessions.map(({ real }) => real.from)),
    Math.max(...sessions.map(({ real }) => real.to)),
  ];
  return Math.max(1, (to - from) / DAY_MS);
}

/** The verdict and, for a gateway, what it rests on and the change that it ends in. `ended` are the set-ups that have scores. */
export async function conclude(
  played: EvaluatedRun[],
  ended: (Candidate & { plays: PlayedSession[] })[],
  { gateway, sessions, pricing }: { gateway?: Gateway; sessions: ReadSession[]; pricing: Pricing },
): Promise<Pick<Evaluation, "runs" | "verdict" | "calibration" | "change">> {
  if (!gateway) {
    const { runs, verdict } = decide(played, { pricing });
    return { runs, verdict, calibration: null, change: null };
  }
  const current = ended.find(({ isCurrent }) => isCurrent);
  const calibration = current && calibrationOf(current.plays, sessions, pricing);
  const edits = new Map(ended.map((candidate) => [candidate.label, editsFor(gateway, candidate, sessions)]));
  const canBeSet = ({ label }: ScoredRun): boolean => Boolean(edits.get(label)?.length);
  const { runs, verdict, change } = decide(played, {
    pricing,
    gateway: { calibration, canBeSet, days: daysOf(sessions) },
  });
  return {
    runs,
    verdict,
    calibration: calibration ?? null,
    change: change ? await changeOf(gateway, change, edits.get(change.label) ?? []) : null,
  };
}

export function notesOnGateway(
  { slot, configFile }: Gateway,
  { sessions, offered, declined }: { sessions: ReadSession[]; offered: Candidate[]; declined: string[] },
): string[] {
  return [
    !offered.some(({ isCurrent }) => isCurrent) &&
      `${configFile} names the engine ${slot}, which is not where it says. Name its folder with --engine.`,
    ...declined.map((id) => `${id} was not run, since that was not agreed to. Name it with --engine, or pass --yes.`),
    ...sessions.flatMap(({ title, ranOn }) =>
      ranOn.tokenBudget
        ? []
        : `${title}: nothing gives the window of ${ranOn.model}, so ${formatCount(DEFAULT_CONTEXT_WINDOW)} tokens were assumed.`,
    ),
    `A month is reckoned from these sessions, over ${plural(Math.round(daysOf(sessions)), "day")}.`,
  ].filter((note) => note !== false);
}
