import { CALL_KINDS, type Call, type CallKind } from "../../domain/calls.ts";
import { allOf, totalOf, TOKEN_KINDS, type Amounts, type Pricing } from "../../domain/pricing.ts";
import { totalsOf, type Totals } from "../../domain/totals.ts";
import { sum } from "../../support/basics.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { Gaps, UNRECORDED, USE_RECORDER } from "./gaps.ts";
import { ledgerOf, priceListFor, pricingOf } from "./ledger.ts";

export interface SessionBill {
  totals: Totals;
  kinds: (Totals & { key: CallKind })[];
  /** What its files cannot show. */
  unseen: string[];
}

/** Whether it is OpenClaw's own record of a session, and not Codex's or ours. */
const isFromGateway = ({ turns: [first] }: Conversation): boolean => first?.last("mirror")?.indexed?.ofThread === false;

export function billOf(conversation: Conversation): SessionBill {
  const [calls, gaps] = [ledgerOf(conversation), new Gaps()];
  for (const call of calls) gaps.note(call, call.sumOf !== undefined);
  const byKind = Map.groupBy(calls, ({ kind }) => kind);
  const elsewhere = calls.some(({ isWatched }) => isWatched)
    ? "Memory flushes and utility calls belong to no session. `turnscope usage` has them."
    : `${UNRECORDED}. ${USE_RECORDER}`;
  return {
    totals: totalsOf(calls),
    kinds: (Object.keys(CALL_KINDS) as CallKind[]).flatMap((key) =>
      byKind.has(key) ? { key, ...totalsOf(byKind.get(key) ?? []) } : [],
    ),
    unseen: [...gaps.sentences, ...(calls.length > 0 && isFromGateway(conversation) ? [elsewhere] : [])],
  };
}

/** What another call to the conversation's dearest model would be charged at, on the same grounds as its own were. */
export function goingRatesOf(conversation: Conversation): Pricing | undefined {
  const paid = (calls: Call[]): number => sum(calls, ({ cost }) => cost?.dollars ?? 0);
  const [calls = []] = [...Map.groupBy(ledgerOf(conversation), ({ model }) => model).values()].toSorted(
    (a, b) => paid(b) - paid(a),
  );
  const billed = calls.flatMap(({ billed: dollars, usage }) =>
    dollars && usage !== "incomplete" ? { dollars, usage } : [],
  );
  const [last, entry] = [calls.at(-1), conversation.entry(calls.at(-1)?.rootId ?? 0)];
  if (!last || !entry) return undefined;
  const [dollars, tokens] = [totalOf(billed.map((each) => each.dollars)), totalOf(billed.map(({ usage }) => usage))];
  if (allOf(dollars) === 0) return pricingOf(priceListFor(entry), last);
  const rates = TOKEN_KINDS.map((kind) => [
    kind,
    tokens[kind] && Number(((dollars[kind] / tokens[kind]) * 1e6).toFixed(4)),
  ]);
  return { unit: "usd", prices: Object.fromEntries(rates) as Amounts, model: last.model, from: "usage" };
}
