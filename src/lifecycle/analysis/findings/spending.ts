import type { Call } from "../../domain/calls.ts";
import { CACHED_WEIGHT, type Tokens } from "../../domain/pricing.ts";
import type { Sized } from "../../domain/sized.ts";
import { totalsOf, worthOf } from "../../domain/totals.ts";
import type { Cost } from "../../domain/views/cost.ts";
import { sum } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { Conversation, type Turn } from "../conversation/conversation.ts";
import { callsIn } from "../ledger/ledger.ts";
// What a rule asks of the ledger.

/** A call of the conversation itself whose size the provider gave. */
export interface SizedCall extends Call {
  usage: Tokens;
  turn: number;
}

/** Waste is worth a change of the config from so many dollars on or, where it has no price, from so many tokens. */
const WORTH_ACTING = { dollars: 0.25, tokens: 100_000 };

export const isWorthActing = ({ dollars, tokens = 0 }: Cost): boolean =>
  dollars ? dollars >= WORTH_ACTING.dollars : tokens >= WORTH_ACTING.tokens;

export function spentOn(calls: readonly Call[]): Cost {
  const totals = totalsOf(calls);
  return { dollars: worthOf(totals) || undefined, tokens: totals.inputTokens + totals.outputTokens };
}

/** By dollars where the whole has a price, and else by tokens. */
export const shareOf = (part: Cost, whole: Cost): number =>
  whole.dollars ? (part.dollars ?? 0) / whole.dollars : (part.tokens ?? 0) / (whole.tokens || 1);

export const sizedCallsIn = derived((turn: Turn): SizedCall[] =>
  callsIn(turn).filter((call): call is SizedCall => {
    const { usage, kind, sumOf } = call;
    const isOwn = usage !== "incomplete" && sumOf === undefined && kind !== "compaction" && kind !== "utility";
    const isOfThread = call.stepId === undefined || turn.requests.some(({ id }) => id === call.stepId);
    return isOwn && isOfThread;
  }),
);

export const sizedCallsOf = derived(({ turns }: Conversation): SizedCall[] =>
  turns.flatMap((turn) => sizedCallsIn(turn)),
);

/** Dollars for a token that a call did not read from the cache, and for one that it did. */
function ratesOf({ cost, usage, tokens }: SizedCall): { fresh: number; cached?: number } {
  const { input = 0, cacheWrite = 0, cacheRead = 0 } = cost?.shares ?? {};
  return {
    fresh: (input + cacheWrite) / (tokens - usage.cacheRead || 1),
    cached: usage.cacheRead > 0 ? cacheRead / usage.cacheRead : undefined,
  };
}

/** What a call would have read from the cache, had it only extended the one before. */
export const missedBy = (call: SizedCall, before: SizedCall): number =>
  Math.max(0, Math.min(before.tokens, call.tokens) - call.usage.cacheRead);

export function costOfMiss(call: SizedCall, before: SizedCall): Cost {
  const [tokens, { fresh, cached = ratesOf(before).cached ?? fresh * CACHED_WEIGHT }] = [
    missedBy(call, before),
    ratesOf(call),
  ];
  return { dollars: Math.max(0, tokens * (fresh - cached)), tokens };
}

/** Of so many more tokens in each of some calls: fresh in the first, and cached from then on where a call used the cache. */
export function costOfCarrying(tokens: number, calls: SizedCall[]): Cost {
  const rates = calls.map(ratesOf).map(({ fresh, cached = fresh }, at) => (at === 0 ? fresh : cached));
  return { dollars: tokens * sum(rates, Number), tokens: tokens * Math.max(1, calls.length) };
}

/** In a file, the items that a call was sent besides the fixed ones. */
export const itemsSentIn = ({ sent }: Call): Sized[] =>
  sent ? [...sent.earlier.items.slice(0, sent.earlier.length), ...sent.own] : [];
