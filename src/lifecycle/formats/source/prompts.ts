import { textOf } from "../../domain/engine/messages.ts";
import { masked } from "../../support/secrets.ts";
import { withoutProjection } from "../codex/thread-items.ts";
import type { Item, Veil } from "../index/file-index.ts";

export function promptAt(item: Item | undefined, veil: Veil = masked): string {
  const { text } = veil({ text: item ? textOf(item.source.message(item)) : "" });
  return item?.source.threadItem ? withoutProjection(text) : text;
}
