// These are OpenClaw's figures: an inspector has to lose what OpenClaw would lose.
const CHARS_PER_TOKEN = 4;
const TOKENS_WITHOUT_BUDGET = 6000;
const RESERVE_TOKENS = 20_000;
const MIN_USABLE_TOKENS = 8000;
const MAX_CONTEXT_CHARS = 1_000_000;
const MIN_PART_CHARS = 6000;
const MAX_PART_CHARS = 128_000;

/** Codex refuses a longer turn input. */
export const MAX_INPUT_CHARS = 1_048_576;

/** The budget less a reserve for instructions, tools and the reply. The reserve shrinks for small budgets. */
export function usableTokens(tokenBudget: number | undefined): number {
  if (tokenBudget === undefined) return TOKENS_WITHOUT_BUDGET;
  return Math.max(tokenBudget - RESERVE_TOKENS, Math.min(MIN_USABLE_TOKENS, Math.floor(tokenBudget / 2)));
}

export function contextCharLimit(tokenBudget: number | undefined): number {
  return Math.min(MAX_CONTEXT_CHARS, usableTokens(tokenBudget) * CHARS_PER_TOKEN);
}

/** Never more than half the context: under a tiny budget, one long message would push out all the rest and then itself. */
export function partCharLimit(contextChars: number): number {
  return Math.floor(Math.min(MAX_PART_CHARS, Math.max(MIN_PART_CHARS, contextChars / 4), contextChars / 2));
}

/** Positions in the assembly of the messages that did not reach Codex whole. */
export interface ProjectionLoss {
  dropped: number[];
  truncated: number[];
}

/** Which parts must go for the rest to fit: oldest first, summaries last. */
export function overflowOf<Part extends { size: number; summary: boolean }>(parts: Part[], limit: number): Set<Part> {
  let excess = parts.reduce((total, part) => total + part.size, -limit);
  const overflow = new Set<Part>();
  for (const part of parts.toSorted((a, b) => Number(a.summary) - Number(b.summary))) {
    if (excess <= 0) break;
    overflow.add(part);
    excess -= part.size;
  }
  return overflow;
}
