import type { Outline } from "./messages.ts";

export interface HalfPair {
  id: string;
  has: "call" | "result";
  /** Of the message that holds it. */
  index: number;
}

/** The `nth` call in the message at `index`. */
interface CallPlace {
  index: number;
  nth: number;
}

/**
 * Follows a history message by message, for the calls that no result follows and the results that no call precedes.
 * Some providers give every call of a reply one id, and their results then come in order.
 */
export class ToolPairs {
  readonly #waiting = new Map<string, CallPlace[]>();
  readonly #orphans: HalfPair[] = [];

  /** For a result, returns the call that it answers. */
  add({ role, calls, answers }: Outline, index: number): CallPlace | undefined {
    calls?.forEach((id, nth) => {
      const waiting = this.#waiting.get(id);
      if (waiting?.[0]?.index === index) waiting.push({ index, nth });
      else this.#waiting.set(id, [{ index, nth }]);
    });
    if (role !== "toolResult") return undefined;
    const id = String(answers);
    const waiting = this.#waiting.get(id);
    if (!waiting) this.#orphans.push({ id, has: "result", index });
    else if (waiting.length === 1) this.#waiting.delete(id);
    return waiting?.shift();
  }

  get halves(): HalfPair[] {
    const calls = [...this.#waiting].flatMap(([id, all]) =>
      all.map(({ index }): HalfPair => ({ id, has: "call", index })),
    );
    return [...calls, ...this.#orphans].toSorted((a, b) => a.index - b.index);
  }
}

/** By the index of a message and then of a call in it, the index of that call's result. */
export function resultsIn(outlines: readonly Outline[]): (number[] | undefined)[] {
  const [pairs, results] = [new ToolPairs(), [] as number[][]];
  outlines.forEach((outline, index) => {
    const call = pairs.add(outline, index);
    if (call) (results[call.index] ??= [])[call.nth] = index;
  });
  return results;
}

/** Most calls are made one at a time, and a file's many turns are then spared a map each. */
function isPairedAtOnce({ role, calls, answers }: Outline, index: number, outlines: Outline[]): boolean {
  if (role === "toolResult") return !calls && answers !== undefined && outlines[index - 1]?.calls?.[0] === answers;
  return !calls || (calls.length === 1 && outlines[index + 1]?.role === "toolResult");
}

export function halfPairsIn(outlines: Outline[]): HalfPair[] {
  if (outlines.every(isPairedAtOnce)) return [];
  const pairs = new ToolPairs();
  outlines.forEach((outline, index) => pairs.add(outline, index));
  return pairs.halves;
}
