import { kindOfItem, type ItemKind } from "./codex/conventions.ts";
import { fullTextOf, isSummary, type AgentMessage } from "./engine/messages.ts";
import { isEncrypted, itemRole, itemText, type HistoryItem } from "./requests/items.ts";

export type Fate = "kept" | "truncated" | "dropped" | "added";

/** A message or a thread item, reduced to what an audit compares. */
export interface AuditItem {
  role: string;
  text: string;
  kind: ItemKind;
  /** Ways to recognise the item on the other side, surest first. */
  keys: (string | undefined)[];
  raw: unknown;
  /** The provider counts more of it than `text`. */
  encrypted?: boolean;
}

/** `item` is the one from before, unless it was added. */
export interface AuditEntry<Item = AuditItem> {
  fate: Fate;
  item: Item;
  after?: Item;
}

/** What became of an item that a compaction did not drop. */
export interface Survivor {
  /** Its place in the history after the compaction. */
  index: number;
  fate: "kept" | "truncated";
}

/** Enough of a text's start to recognise it once it has been cut. */
const RECOGNISABLE_CHARS = 48;

/** Engines rebuild messages and give them no ids, so they are known by their content. */
export function messageAuditItem(message: AgentMessage): AuditItem {
  const { role, timestamp, toolCallId } = message;
  const text = fullTextOf(message);
  const keys = [
    `${role} ${timestamp} ${toolCallId} ${text}`,
    `${role} ${text}`,
    toolCallId,
    `${role} ${text.slice(0, RECOGNISABLE_CHARS)}`,
  ];
  const summary = isSummary(message);
  // A new summary may well begin as the old one did, and is no shortened copy of it.
  return {
    role,
    text,
    kind: summary ? "summary" : "conversation",
    keys: summary ? keys.slice(0, 2) : keys,
    raw: message,
  };
}

/**
 * Codex keeps an item's id when it keeps or cuts the item, which makes its audit exact. 0.154 gives the prompts that it
 * keeps new ids. They are the newest, so one that is not known by its text is the next older, cut short.
 */
export function threadAuditItem(item: HistoryItem): AuditItem {
  const [role, text] = [itemRole(item), itemText(item)];
  const kind = kindOfItem(item, text);
  const asPrompt = role === "user" && kind === "conversation" ? [text, role] : [];
  const keys = [("id" in item && item.id) || `${role} ${text}`, ...asPrompt];
  return { role, text, kind, keys, raw: item, encrypted: isEncrypted(item) };
}

export function audit(before: AuditItem[], after: AuditItem[]): AuditEntry[] {
  const survivors = new Map<number, Survivor>();
  for (const [index, origin] of matchOrigins(before, after)) {
    survivors.set(origin, { index, fate: after[index]?.text === before[origin]?.text ? "kept" : "truncated" });
  }
  return inReadingOrder(before, after, survivors);
}

/** Accounts for every item on each side exactly once. `survivors` goes by places in `before`. */
export function inReadingOrder<Item>(
  before: Item[],
  after: Item[],
  survivors: Map<number, Survivor>,
): AuditEntry<Item>[] {
  const survived = new Set(survivors.values().map(({ index }) => index));
  const entries: AuditEntry<Item>[] = [];
  let nextAfter = 0;
  const addNewItemsUpTo = (end: number): void => {
    for (; nextAfter < end; nextAfter += 1) {
      const item = after[nextAfter];
      if (item && !survived.has(nextAfter)) entries.push({ fate: "added", item, after: item });
    }
  };

  for (const [place, item] of before.entries()) {
    const { index = -1, fate = "dropped" } = survivors.get(place) ?? {};
    addNewItemsUpTo(index);
    entries.push({ fate, item, after: after[index] });
  }
  addNewItemsUpTo(after.length);
  return entries;
}

/** Positions in `after`, with the position in `before` that each came from. Among equals, the newest survives. */
function matchOrigins(before: AuditItem[], after: AuditItem[]): Map<number, number> {
  const origins = new Map<number, number>();
  const keyCount = before.reduce((most, { keys }) => Math.max(most, keys.length), 0);
  for (let pass = 0; pass < keyCount; pass += 1) {
    const taken = new Set(origins.values());
    const waiting = Map.groupBy(
      before.keys().filter((index) => !taken.has(index)),
      (index) => before[index]?.keys[pass],
    );
    for (const [index, item] of [...after.entries()].toReversed()) {
      const key = item.keys[pass];
      const candidates = key === undefined || origins.has(index) ? undefined : waiting.get(key);
      const origin = before[candidates?.at(-1) ?? -1];
      if (origin && (origin.text === item.text || origin.text.length > item.text.length))
        origins.set(index, candidates?.pop() ?? -1);
    }
  }
  return origins;
}
