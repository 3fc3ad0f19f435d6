import type { Trial } from "./trial.ts";

/**
 * The least of a trial that still shows a fault: the fewest of its history's newest turns, and then only the steps
 * that are needed. `shows` is asked about a dozen times.
 */
export async function shrink(whole: Trial, shows: (trial: Trial) => Promise<boolean>): Promise<Trial> {
  const starts = whole.history.flatMap(({ role }, index) => (role === "user" ? [index] : []));
  const withTurns = (count: number): Trial => ({
    ...whole,
    history: count === 0 ? [] : whole.history.slice(starts.at(-count)),
  });

  let [tooFew, enough] = [-1, starts.length];
  while (enough - tooFew > 1) {
    // Most faults need no history at all.
    const count = tooFew < 0 ? 0 : Math.floor((tooFew + enough) / 2);
    if (await shows(withTurns(count))) enough = count;
    else tooFew = count;
  }

  let smallest = withTurns(enough);
  for (let index = whole.steps.length - 1; index >= 0 && smallest.steps.length > 1; index -= 1) {
    const candidate = { ...smallest, steps: smallest.steps.toSpliced(index, 1) };
    if (await shows(candidate)) smallest = candidate;
  }
  return smallest;
}
