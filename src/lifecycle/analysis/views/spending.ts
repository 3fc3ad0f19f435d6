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
import { sum } from "../../support/basics.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import { spentOn } from "../conversation/steps.ts";

const PRICED_ENTRIES = 20;
const PRICED_MESSAGES = 10;

export type Providers = Parameters<typeof configuredPricing>[0];

export interface Spending {
  /** On every model call, those of compactions and of the engine included. */
  spent: Tokens;
  /** Of `spent`, with the prices that it rests on. */
  cost: { amount: string; grounds: string };
}

interface Share {
  entry: Entry;
  /** The model that an engine asked. Undefined for the conversation's. */
  asked?: string;
  spent: Tokens;
}

const modelOf = (entry: Entry): string | undefined => (entry.is("turn") ? entry.root.input.setup.model : undefined);

/** An engine may ask another model than the conversation's. */
const sharesOf = derived((entry: Entry): Share[] => {
  const askedBy = new Map(entry.steps("llm").map(({ id, output }) => [id, output?.model]));
  const byModel = Map.groupBy(entry.steps("request"), ({ parentId }) => askedBy.get(parentId ?? NaN));
  return [...byModel].flatMap(([asked, requests]) => {
    const spent = spentOn(requests);
    return spent ? [{ entry, asked, spent }] : [];
  });
});

/** Each reply that was billed shows the same rates, so the newest few do, however large the file. */
function pricingOf(model: string, shares: Share[], providers: Providers): Pricing {
  const own = shares.filter(({ asked }) => asked === undefined).slice(-PRICED_ENTRIES);
  const replies = own.flatMap(({ entry }) => entry.said.slice(-PRICED_MESSAGES));
  return pricingFromUsage(replies) ?? configuredPricing(providers, { model }) ?? UNPRICED;
}

/** Each model's calls at that model's prices. Those of a model without any stay in tokens. */
export function spendingOf({ entries, turns }: Conversation, providers: Providers): Spending | undefined {
  let current = (turns[0] && modelOf(turns[0])) ?? "";
  const shares = entries.flatMap((entry) => {
    current = modelOf(entry) || current;
    return sharesOf(entry).map((share) => ({ ...share, model: share.asked ?? current }));
  });
  if (shares.length === 0) return undefined;

  const bills = [...Map.groupBy(shares, ({ model }) => model)].map(([model, own]) => ({
    spent: totalOf(own.map(({ spent }) => spent)),
    pricing: pricingOf(model, own, providers),
  }));
  const amounts = [...Map.groupBy(bills, ({ pricing }) => pricing.unit)].map(([unit, alike]) =>
    formatCost(
      sum(alike, ({ spent, pricing }) => costOf(spent, pricing)),
      { unit },
    ),
  );
  const grounds = new Set(bills.map(({ pricing }) => describePricing(pricing)));
  return {
    spent: totalOf(bills.map(({ spent }) => spent)),
    cost: { amount: amounts.join(" and "), grounds: [...grounds].join("\n") },
  };
}
