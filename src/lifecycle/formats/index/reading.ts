import type { AgentMessage } from "../../domain/engine/messages.ts";
import { lazyList } from "../../support/lazy-list.ts";
import { masked } from "../../support/secrets.ts";
import type { History, Item } from "./file-index.ts";
import { prefilterFor } from "./prefilter.ts";

// From the index back to the file's text. Whatever is shown passes through `masked`, as it does in a recording.

export const messageAt = (item: Item): AgentMessage => masked(item.source.message(item));

export function lazyItems<T>({ items, length }: History, read: (item: Item) => T): T[] {
  return lazyList(
    length,
    (index) => read(items[index] as Item),
    (text) => {
      const mayHold = prefilterFor(text);
      return (index) => mayHold(items[index]);
    },
  );
}
