import type { Outline } from "../../domain/engine/messages.ts";

export interface HalfPair {
  id: string;
  has: "call" | "result";
  /** Of the message that holds it. */
  index: number;
}

/** Follows a history message by message, for the calls that no result follows and the results that no call precedes. */
export class ToolPairs {
  readonly #waiting = new Map<string, HalfPair>();
  readonly #orphans: HalfPair[] = [];

  add({ role, calls, answers }: Outline, index: number): void {
    calls?.forEach((id) => this.#waiting.set(id, { id, has: "call", index }));
    const id = String(answers);
    if (role === "toolResult" && !this.#waiting.delete(id)) this.#orphans.push({ id, has: "result", index });
  }

  get halves(): HalfPair[] {
    return [...this.#waiting.values(), ...this.#orphans].toSorted((a, b) => a.index - b.index);
  }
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
