import { parsePrompt } from "../../domain/projection/format.ts";
import { derived } from "../../support/derived.ts";
import { factsIn } from "../context/facts.ts";
import type { Turn } from "../conversation/conversation.ts";
import { readUse, toolUsesIn } from "../findings/tool-uses.ts";
import { unansweredIn } from "../rules/needed-again/asked.ts";
const WATCHED_TURNS = 30;
/** Such as `image/png`, `I/O` and `0.0000`. */
const CHAFF = /^\w+\/\w+$|^\d\d?$|^\d+[.:][\d.:]+$/;

const REASONS = ["needed", "said"] as const;

export interface LostFact {
  text: string;
  /** It was `needed` in a later turn, or the user `said` it. */
  why?: (typeof REASONS)[number];
}

/** What a turn's prompt asked for in vain or named, and what its tool calls named. */
const neededIn = derived((turn: Turn): string[] => {
  const calls = toolUsesIn(turn).map((use) => readUse(use).call);
  return [...(unansweredIn(turn)?.answer ?? []), ...factsIn([turn.root.input.prompt, ...calls].join("\n"))];
});

/** Orders losses by how much they matter, and leaves out those that only look like a name. */
export function ranker(said: string[], later: Turn[]): (lost: Set<string>) => LostFact[] {
  const needed = new Set(later.slice(0, WATCHED_TURNS).flatMap((turn) => neededIn(turn)));
  // A projection is in the user's role too.
  const spoken = factsIn(said.map((text) => parsePrompt(text)?.rest ?? text).join("\n"));
  const rankOf = (text: string): number => (needed.has(text) ? 0 : spoken.has(text) ? 1 : 2);
  return (lost) =>
    [...lost]
      .filter((text) => spoken.has(text) || !CHAFF.test(text))
      .toSorted((a, b) => rankOf(a) - rankOf(b))
      .map((text) => ({ text, why: REASONS[rankOf(text)] }));
}
