import type { AuditEntry, AuditItem, Fate } from "../compaction/audit.ts";
import { fullTextOf, textOf, type AgentMessage } from "../engine/messages.ts";
import { itemText } from "../harness/responses.ts";
import { maskingReviver } from "../support/credentials.ts";
import { lazyList } from "../support/lazy-list.ts";
import type { Compaction, History, Item } from "./conversation.ts";
import { sieveFor } from "./sieve.ts";
import { withoutProjection } from "./thread-items.ts";

// From the index back to the file's text. Whatever is shown passes through `masked`, as it does in a recording.

export function masked<T extends object>(value: T): T {
  return JSON.parse(JSON.stringify(value), maskingReviver()) as T;
}

export const messageAt = (item: Item): AgentMessage => masked(item.source.message(item));

export function outlineOf({ role, calls, answers, isEmpty }: Item): AgentMessage {
  const content = calls?.map((id) => ({ type: "toolCall" as const, id, name: "", arguments: {} }));
  return { role, toolCallId: answers, content: content ?? (isEmpty ? "" : "…") };
}

export function promptAt(item: Item | undefined): string {
  const text = item ? textOf(messageAt(item)) : "";
  return item?.source.threadItem ? withoutProjection(text) : text;
}

export function lazyItems<T>({ items, length }: History, read: (item: Item) => T): T[] {
  return lazyList(
    length,
    (index) => read(items[index] as Item),
    (text) => {
      const mayHold = sieveFor(text);
      return (index) => mayHold(items[index]);
    },
  );
}

export function auditItemAt(item: Item): AuditItem {
  const { role, kind, source } = item;
  const threadItem = source.threadItem && masked(source.threadItem(item));
  if (threadItem) return { role, kind, keys: [], text: itemText(threadItem), raw: threadItem };
  const message = messageAt(item);
  return { role, kind, keys: [], text: fullTextOf(message), raw: message };
}

export interface IndexedFate {
  fate: Fate;
  item: Item;
  after?: Item;
}

/** A file says exactly what a compaction kept, so its audit needs no text. The order is that of a live audit. */
export function fatesOf({ before: { items, length }, after }: Compaction): IndexedFate[] {
  const keyOf = (item: Item): unknown => item.key ?? item;
  const waiting = Map.groupBy(after.entries(), ([, item]) => keyOf(item));
  // Among equals, the newest survives.
  const pairs = items
    .slice(0, length)
    .toReversed()
    .map((item) => ({ item, survivor: waiting.get(keyOf(item))?.pop() }))
    .toReversed();
  const added = [...waiting.values()].flat().toSorted(([a], [b]) => b - a);
  const fates: IndexedFate[] = [];
  const addUpTo = (end: number): void => {
    for (let next = added.at(-1); next && next[0] < end; added.pop(), next = added.at(-1)) {
      fates.push({ fate: "added", item: next[1], after: next[1] });
    }
  };
  for (const { item, survivor: [index = -1, kept] = [] } of pairs) {
    addUpTo(index);
    fates.push({ fate: kept ? (kept.bytes === item.bytes ? "kept" : "truncated") : "dropped", item, after: kept });
  }
  addUpTo(Infinity);
  return fates;
}

export function lazyAudit(fates: IndexedFate[]): AuditEntry[] {
  const entryAt = (index: number): AuditEntry => {
    const { fate, item, after } = fates[index] as IndexedFate;
    const read = auditItemAt(item);
    return { fate, item: read, after: after === item ? read : after && auditItemAt(after) };
  };
  return lazyList(fates.length, entryAt, (text) => {
    const mayHold = sieveFor(text);
    return (index) => mayHold(fates[index]?.item);
  });
}
