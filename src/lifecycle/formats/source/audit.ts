import { inReadingOrder, type AuditEntry, type AuditItem, type Survivor } from "../../domain/audit.ts";
import { fullTextOf } from "../../domain/engine/messages.ts";
import { isEncrypted, itemText } from "../../domain/requests/items.ts";
import type { AuditEstimate } from "../../domain/source.ts";
import { sum } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { lazyList } from "../../support/lazy-list.ts";
import type { Compaction, Item, Veil } from "../index/file-index.ts";
import { prefilterFor } from "../index/prefilter.ts";
import { messageAt } from "../index/reading.ts";

// A file says exactly what a compaction kept, so its audit needs no text.

/** Ways to recognise an item after a compaction, surest first. Codex keeps the newest prompts, and may cut one. */
const KEYS: ((item: Item) => unknown)[] = [
  (item) => item.key ?? item,
  ({ checksum }) => checksum,
  ({ checksum }) => (checksum === undefined ? undefined : "a prompt"),
];

/** By their places in the history before the compaction. Among equals, the newest survives. */
function survivorsOf({ before: { items, length }, after }: Compaction): Map<number, Survivor> {
  const survivors = new Map<number, Survivor>();
  const unmatched = new Map(after.entries());
  for (const keyOf of KEYS) {
    const waiting = Map.groupBy(unmatched, ([, item]) => keyOf(item));
    waiting.delete(undefined);
    for (let place = length - 1; place >= 0 && waiting.size > 0; place -= 1) {
      const item = items[place] as Item;
      const [index = 0, match] = (!survivors.has(place) && waiting.get(keyOf(item))?.pop()) || [];
      if (!match) continue;
      survivors.set(place, { index, fate: match.bytes === item.bytes ? "kept" : "truncated" });
      unmatched.delete(index);
    }
  }
  return survivors;
}

export const fatesOf = derived((compaction: Compaction): AuditEntry<Item>[] => {
  const { items, length } = compaction.before;
  const [summary, ...kept] = compaction.after;
  const cut = length - kept.length;
  // A session's compaction nearly always keeps just its newest messages, and a huge one is then spared the matching.
  if (compaction.layer === "thread" || !summary || !kept.every((item, index) => item === items[cut + index]))
    return inReadingOrder(items.slice(0, length), compaction.after, survivorsOf(compaction));
  const fates = items.slice(0, cut).map((item): AuditEntry<Item> => ({ fate: "dropped", item, after: undefined }));
  fates.push({ fate: "added", item: summary, after: summary });
  for (const item of kept) fates.push({ fate: "kept", item, after: item });
  return fates;
});

export function lazyAudit(fates: AuditEntry<Item>[], veil: Veil): AuditEntry[] {
  const entryAt = (index: number): AuditEntry => {
    const { fate, item, after } = fates[index] as AuditEntry<Item>;
    const read = auditItemAt(item, veil);
    return { fate, item: read, after: after === item ? read : after && auditItemAt(after, veil) };
  };
  return lazyList(fates.length, entryAt, (text) => {
    const mayHold = prefilterFor(text);
    return (index) => mayHold(fates[index]?.item);
  });
}

export function estimateAudit(compaction: Compaction): AuditEstimate {
  const [counts, bytes] = [
    { kept: 0, truncated: 0, dropped: 0, added: 0 },
    { before: 0, after: 0 },
  ];
  for (const { fate, item, after } of fatesOf(compaction)) {
    counts[fate] += 1;
    if (fate !== "added") bytes.before += item.bytes;
    bytes.after += after?.bytes ?? 0;
  }
  return { tokensBefore: estimateTokensIn(bytes.before), tokensAfter: estimateTokensIn(bytes.after), counts };
}

/** Whether sizes leave no doubt that a compaction freed much. Only of Codex's does anything depend on that. */
export function isEstimateEnough({ layer, before, after }: Compaction): boolean {
  const bytesIn = (items: Item[]): number => sum(items, ({ kind, bytes }) => (kind === "instructions" ? 0 : bytes));
  return layer === "transcript" || bytesIn(after) < bytesIn(before.items.slice(0, before.length)) / 2;
}

function auditItemAt(item: Item, veil: Veil): AuditItem {
  const { role, kind, source } = item;
  const threadItem = source.threadItem && veil(source.threadItem(item));
  if (threadItem)
    return { role, kind, keys: [], text: itemText(threadItem), raw: threadItem, encrypted: isEncrypted(threadItem) };
  const message = messageAt(item, veil);
  return { role, kind, keys: [], text: fullTextOf(message), raw: message };
}
