import type { Call, CallKind, CallRecord } from "../../domain/calls.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { allOf, configuredPricing, dollarsOfCall, type PriceList, type Pricing } from "../../domain/pricing.ts";
import { derived } from "../../support/derived.ts";
import { numberOf, type Conversation, type Entry } from "../conversation/conversation.ts";
import { kindOf } from "../conversation/turn-kind.ts";
import { listedPricing } from "./catalog.ts";
import { recordedCallsIn } from "./recorded.ts";

// Every model call of a conversation, once, with its kind and its cost. All that shows tokens or money reads this.

/** The config's price for a model, or else the catalog's. */
export const pricingOf = (
  prices: PriceList | undefined,
  called: Pick<CallRecord, "provider" | "model" | "at">,
): Pricing | undefined => configuredPricing(prices?.providers ?? {}, called) ?? listedPricing(called, called.at);

function costOf({ billed, usage }: CallRecord, pricing: () => Pricing | undefined): Call["cost"] {
  if (billed) return { dollars: allOf(billed), from: "billed", shares: billed };
  const found = pricing();
  if (usage === "incomplete" || found?.unit !== "usd") return undefined;
  const shares = dollarsOfCall(usage, found.prices);
  return { dollars: allOf(shares), from: found.from === "config" ? "config" : "catalog", shares };
}

/** The records are of one entry, and so nearly always of one model and one day. */
export function priced(
  records: CallRecord[],
  prices: PriceList | undefined,
  { kind, rootId, turn }: Pick<Call, "kind" | "rootId" | "turn">,
): Call[] {
  let last: { record: CallRecord; pricing?: Pricing } | undefined;
  return records.map((record) => {
    const { id, mayBeCopy, at, provider, model, usage, billed, sumOf, isWatched, stepId, sent, request } = record;
    const cost = costOf(record, () => {
      if (last?.record.model !== model || last.record.provider !== provider)
        last = { record, pricing: pricingOf(prices, record) };
      return last.pricing;
    });
    const isCovered = record.isCovered || prices?.signIns?.includes(provider ?? "");
    // Field by field, since spreading takes several times as long, and a folder can have a million.
    return {
      id,
      mayBeCopy,
      at,
      kind: record.kind ?? kind,
      provider,
      model,
      usage,
      billed,
      isCovered,
      sumOf,
      isWatched,
      stepId,
      sent,
      request,
      rootId,
      turn,
      tokens: usage === "incomplete" ? 0 : promptTokens(usage),
      cost,
    };
  });
}

/** A file has its gateway's. Our own sessions note those of their config with each turn. */
export const priceListFor = ({ root, conversation }: Entry): PriceList | undefined =>
  root.indexed ? conversation.source.around?.gateway?.prices : (root.input as { prices?: PriceList }).prices;

function kindIn(entry: Entry): CallKind {
  if (!entry.is("turn")) return entry.is("compaction") ? "compaction" : entry.root.indexed ? "chat" : "utility";
  const kind = kindOf(entry);
  // OpenClaw tells an agent of an event by way of a heartbeat.
  if (kind !== "chat" && kind !== "report") return kind === "event" ? "heartbeat" : kind;
  return kindOf(entry.conversation.turns[0] ?? entry) === "subagent" ? "subagent" : "chat";
}

/** Those that were paid for from an entry's start to that of the next. */
export const callsIn = derived((entry: Entry): Call[] => {
  const { indexed } = entry.root;
  const records = indexed ? (indexed.calls ?? []) : recordedCallsIn(entry);
  if (records.length === 0) return [];
  const place = { kind: kindIn(entry), rootId: entry.id, turn: entry.is("turn") ? numberOf(entry) : undefined };
  return priced(records, priceListFor(entry), place);
});

export const ledgerOf = derived(({ entries }: Conversation): Call[] => entries.flatMap((entry) => callsIn(entry)));
