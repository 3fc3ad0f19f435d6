// These are OpenClaw's figures: an inspector has to lose what OpenClaw would lose.
const CHARS_PER_TOKEN = 4;
const TOKENS_WITHOUT_BUDGET = 6000;
const RESERVE_TOKENS = 20_000;
export const MIN_USABLE_TOKENS = 8000;
const MAX_CONTEXT_CHARS = 1_000_000;
const MIN_PART_CHARS = 6000;
const MAX_PART_CHARS = 128_000;

/** What Codex assumes of a model that it does not know. It stands in until Codex has reported the real window. */
export const DEFAULT_CONTEXT_WINDOW = 258_400;

/** Codex reports only this share of a model's window. */
export const CODEX_REPORTED_SHARE = 0.95;

/** Codex refuses a longer turn input. */
export const MAX_INPUT_CHARS = 1_048_576;

/** The budget less a reserve for instructions, tools and the reply. The reserve shrinks for small budgets. */
export function usableTokens(tokenBudget: number | undefined): number {
  if (tokenBudget === undefined) return TOKENS_WITHOUT_BUDGET;
  return Math.max(tokenBudget - RESERVE_TOKENS, Math.min(MIN_USABLE_TOKENS, Math.floor(tokenBudget / 2)));
}

/** OpenClaw leaves a Codex thread that has this many tokens, when the next turn's prompt and instructions take `projected`. */
export const threadTokenLimit = (window: number, projected: number): number =>
  Math.max(1, usableTokens(window) - projected);

/** A transcript that is carried over to a new thread gets at most half of the budget, at three characters a token. */
export const budgetForCarryingOver = (tokenBudget: number): number =>
  RESERVE_TOKENS + (Math.min(usableTokens(tokenBudget), tokenBudget / 2) * 3) / CHARS_PER_TOKEN;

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

/** The parts that fit, when the oldest go first and summaries last. `sizeOf` is asked about only one part beyond them. */
export function fitting<Part extends { summary: boolean }>(
  parts: Part[],
  limit: number,
  sizeOf: (part: Part) => number,
): Set<Part> {
  const kept = new Set<Part>();
  let room = limit;
  for (const summary of [true, false]) {
    for (const part of parts.filter((each) => each.summary === summary).reverse()) {
      if ((room -= sizeOf(part)) < 0) return kept;
      kept.add(part);
    }
  }
  return kept;
}
