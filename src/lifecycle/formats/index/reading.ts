import { textOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { lazyList } from "../../support/lazy-list.ts";
import { masked } from "../../support/secrets.ts";
import type { History, Item, Veil } from "./file-index.ts";
import { prefilterFor } from "./prefilter.ts";

// From the index back to the file's text.

export const AS_WRITTEN: Veil = (value) => value;

export const messageAt = (item: Item, veil: Veil = masked): AgentMessage => veil(item.source.message(item));

/** Its words. Masking takes longer than reading, so what a view does not get is spared that. */
export const textAt = (item: Item, veil: Veil = masked): string =>
  veil({ text: textOf(item.source.message(item)) }).text;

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
