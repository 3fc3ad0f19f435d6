import { withoutProjection } from "../codex/thread-items.ts";
import type { Item, Veil } from "../index/file-index.ts";
import { textAt } from "../index/reading.ts";

export function promptAt(item: Item | undefined, veil?: Veil): string {
  const text = item ? textAt(item, veil) : "";
  return item?.source.threadItem ? withoutProjection(text) : text;
}
