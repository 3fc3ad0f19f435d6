import type { Call, CallKind, CallRecord } from "../../domain/calls.ts";
import { allOf, configuredPricing, dollarsOfCall, type PriceList, type Pricing } from "../../domain/pricing.ts";
import { numberOf, type Conversation, type Entry } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import { kindOf } from "../conversation/turn-kind.ts";
import { listedPricing } from "./catalog.ts";
import { recordedCallsIn } from "./recorded.ts";

// Every model call of a conversation, once, with its kind and its cost. All that shows tokens or money reads this.

/** The config's price for a model, or else the catalog's. */
export const pricingOf = (
  prices: PriceList | undefined,
  called: Pick<CallRecord, "provider" | "model" | "at">,
): Pricing | undefined => configuredPricing(prices?.providers ?? {}, called) ?? listedPricing(called, called.at);

function costOf(record: CallRecord, prices: PriceList | undefined): Call["cost"] {
  const { billed, usage } = record;
  if (billed) return { dollars: allOf(billed), from: "billed", shares: billed };
  const pricing = pricingOf(prices, record);
  if (usage === "incomplete" || pricing?.unit !== "usd") return undefined;
  const shares = dollarsOfCall(usage, pricing.prices);
  return { dollars: allOf(shares), from: pricing.from === "config" ? "config" : "catalog", shares };
}

export function priced(
  record: CallRecord,
  prices: PriceList | undefined,
  place: Pick<Call, "kind" | "rootId" | "turn">,
): Call {
  const isCovered = record.isCovered || prices?.signIns?.includes(record.provider ?? "");
  return { ...record, ...place, kind: record.kind ?? place.kind, isCovered, cost: costOf(record, prices) };
}

/** A file has its gateway's. Our own sessions note those of their config with each turn. */
export const priceListFor = ({ root, conversation }: Entry): PriceList | undefined =>
  root.indexed ? conversation.source.prices : (root.input as { prices?: PriceList }).prices;

function kindIn(entry: Entry): CallKind {
  if (!entry.is("turn")) return entry.is("compaction") ? "compaction" : entry.root.indexed ? "chat" : "utility";
  const kind = kindOf(entry);
  // OpenClaw tells an agent of an event by way of a heartbeat.
  if (kind !== "chat") return kind === "event" ? "heartbeat" : kind;
  return kindOf(entry.conversation.turns[0] ?? entry) === "subagent" ? "subagent" : "chat";
}

/** Those that were paid for from an entry's start to that of the next. */
export const callsIn = derived((entry: Entry): Call[] => {
  const { indexed } = entry.root;
  const records = indexed ? (indexed.calls ?? []) : recordedCallsIn(entry);
  if (records.length === 0) return [];
  const place = { kind: kindIn(entry), rootId: entry.id, turn: entry.is("turn") ? numberOf(entry) : undefined };
  const prices = priceListFor(entry);
  return records.map((record) => priced(record, prices, place));
});

export const ledgerOf = derived(({ entries }: Conversation): Call[] => entries.flatMap((entry) => callsIn(entry)));
