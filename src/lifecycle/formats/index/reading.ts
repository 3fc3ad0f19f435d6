import type { AuditItem } from "../../domain/audit.ts";
import { fullTextOf, textOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { isEncrypted, itemText } from "../../domain/requests/responses.ts";
import { lazyList } from "../../support/lazy-list.ts";
import { masked } from "../../support/secrets.ts";
import { withoutProjection } from "../codex/thread-items.ts";
import type { History, Item } from "./file-index.ts";
import { sieveFor } from "./prefilter.ts";

// From the index back to the file's text. Whatever is shown passes through `masked`, as it does in a recording.

export const messageAt = (item: Item): AgentMessage => masked(item.source.message(item));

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
  if (threadItem)
    return { role, kind, keys: [], text: itemText(threadItem), raw: threadItem, encrypted: isEncrypted(threadItem) };
  const message = messageAt(item);
  return { role, kind, keys: [], text: fullTextOf(message), raw: message };
}
