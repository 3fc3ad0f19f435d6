import { textOf } from "../../domain/engine/messages.ts";
import type { Item } from "../index/file-index.ts";
import type { Importer } from "../index/importer.ts";
import { requireFitsTranscript } from "../index/limits.ts";
import { entryOfMessage } from "../transcript/entries.ts";
import { ENCRYPTED_SUMMARY, withoutProjection } from "./thread-items.ts";
/** A context, as the entries of a transcript that goes on from it. */
export function historyOfItems(items: Item[]): ReturnType<Importer["history"]> {
  const kept = items.filter(({ kind, isExcluded }) => kind !== "instructions" && !isExcluded);
  requireFitsTranscript(kept);
  // The first prompt's projection is all that a thread knew of what came before it. Later ones only repeat.
  const messages = kept.map((item, index) => {
    const message = item.source.message(item);
    return message.role === "user" && index > 0 && item.source.threadItem
      ? { ...message, content: withoutProjection(textOf(message)) }
      : message;
  });
  const readable = messages.filter(({ summary }) => summary !== ENCRYPTED_SUMMARY);
  const warnings =
    readable.length < messages.length ? ["An encrypted summary was left out: only its provider can read it."] : [];
  return { entries: readable.map(entryOfMessage), warnings };
}
