import {
  configuredPricing,
  costOf,
  describePricing,
  formatCost,
  pricingFromUsage,
  totalOf,
  UNPRICED,
  type Pricing,
  type Tokens,
} from "../../domain/pricing.ts";
import { compactionsOf, turnAfter, type Compaction } from "../compactions/compactions.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import { spentOn } from "../conversation/steps.ts";

const PRICED_TURNS = 20;
const PRICED_MESSAGES = 10;

type Providers = Parameters<typeof configuredPricing>[0];

export interface OverviewCompaction extends Compaction {
  /** The next turn began a new thread, so what Codex did to the old one never reached the model. */
  leavesThread: boolean;
}

export interface Overview {
  turns: number;
  /** On every model call, those of compactions and of the engine included. */
  spent?: Tokens;
  /** Of `spent`, with the prices that it rests on. */
  cost?: { amount: string; grounds: string };
  compactionCount: number;
  /** One page of them. */
  compactions: OverviewCompaction[];
}

const spentIn = derived((entry: Entry) => spentOn(entry.steps("request")));

/** Each reply that was billed shows the same rates, so the newest few do, however large the file. */
function pricingOf({ turns }: Conversation, providers: Providers): Pricing {
  const replies = turns.slice(-PRICED_TURNS).flatMap(({ said }) => said.slice(-PRICED_MESSAGES));
  const model = turns.at(-1)?.root.input.setup.model ?? "";
  return pricingFromUsage(replies) ?? configuredPricing(providers, { model }) ?? UNPRICED;
}

export function overviewOf(
  conversation: Conversation,
  { offset, limit, providers = {} }: { offset: number; limit: number; providers?: Providers },
): Overview {
  const counted = conversation.entries.flatMap((entry) => spentIn(entry) ?? []);
  const spent = counted.length > 0 ? totalOf(counted) : undefined;
  const pricing = pricingOf(conversation, providers);
  const compactions = compactionsOf(conversation);
  return {
    turns: conversation.turns.length,
    spent,
    cost: spent && { amount: formatCost(costOf(spent, pricing), pricing), grounds: describePricing(pricing) },
    compactionCount: compactions.length,
    compactions: compactions.slice(offset, offset + limit).map((compaction) => {
      const next = compaction.trigger === "manual" ? turnAfter(conversation, compaction) : undefined;
      return { ...compaction, leavesThread: next?.projection?.newThread !== undefined };
    }),
  };
}
