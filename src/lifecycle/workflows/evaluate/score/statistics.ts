import { sum } from "../../../support/basics.ts";

// Facts come in lumps, and a few turns hold most of them. So the turn is the sample, and each counts the same.

const Z = 1.96;
/** Student's t at 95%, by degrees of freedom from 1. Past these it is near enough to `Z + 2.5 / df`. */
const T = [12.71, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23];

export const meanOf = (shares: number[]): number | null =>
  shares.length === 0 ? null : sum(shares, (share) => share) / shares.length;

/** Wilson's interval. It is on the safe side for shares between 0 and 1, and is not a point when all are 1. */
export function intervalOf(shares: number[]): [low: number, high: number] | null {
  const [mean, count] = [meanOf(shares), shares.length];
  if (mean === null) return null;
  const pull = Z ** 2 / count;
  const reach = Z * Math.sqrt((mean * (1 - mean)) / count + pull / (4 * count));
  const bound = (sign: number): number => Math.min(1, Math.max(0, (mean + pull / 2 + sign * reach) / (1 + pull)));
  return [bound(-1), bound(1)];
}

export type Standing = "better" | "worse" | "tie" | "cannot tell";

/** Even five that all go one way do so by chance once in sixteen times. */
const LEAST_SAMPLES = { toDiffer: 5, toTie: 10 };
const TIE_WITHIN = 0.1;

/** How one set-up's shares of some turns stand to another's, by a paired t-test. A tie has to be shown too. */
export function standingOf(ours: number[], theirs: number[]): Standing {
  const gaps = ours.map((share, turn) => share - (theirs[turn] ?? 0));
  if (gaps.length < LEAST_SAMPLES.toDiffer) return "cannot tell";
  const [mean, freedom] = [meanOf(gaps) ?? 0, gaps.length - 1];
  const error = Math.sqrt(sum(gaps, (gap) => (gap - mean) ** 2) / freedom / gaps.length);
  const reach = (T[freedom - 1] ?? Z + 2.5 / freedom) * error;
  if (Math.abs(mean) > reach) return mean > 0 ? "better" : "worse";
  return gaps.length >= LEAST_SAMPLES.toTie && Math.abs(mean) + reach <= TIE_WITHIN ? "tie" : "cannot tell";
}
