import { deflateRawSync, inflateRawSync } from "node:zlib";
import { itemText, type HistoryItem } from "../../domain/requests/items.ts";

// What the hosted service encrypts, the offline model only makes unreadable. With no key, a thread outlives a restart.

const MARK = "Sealed";

export const seal = (text: string): string => MARK + deflateRawSync(text).toString("base64");

/** An item's text as the model reads it. What another provider encrypted is empty. */
export function unsealedText(item: HistoryItem): string {
  const sealed = "encrypted_content" in item ? item.encrypted_content : undefined;
  if (!sealed?.startsWith(MARK)) return itemText(item);
  return inflateRawSync(Buffer.from(sealed.slice(MARK.length), "base64")).toString();
}
