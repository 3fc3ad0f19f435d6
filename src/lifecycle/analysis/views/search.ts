import { excerptAt, searchPattern } from "../../domain/views/presence.ts";
import { MASK } from "../../support/credentials.ts";
import { mask, maskedPart } from "../../support/secrets.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { saidIn, type Said } from "./said.ts";

const PREVIEW_CHARS = 160;

export type Match = Omit<Said, "text"> & { preview: string };

/** `text` is unmasked. A match inside a credential shows as the place where that was. */
export function matchOf({ text, ...said }: Said, pattern: RegExp | undefined): Match {
  const before = maskedPart(text, [0, Math.max(0, pattern ? text.search(pattern) : 0)]);
  const shown = mask(text);
  const at = before.endsWith(MASK) ? before.length - MASK.length : before.length;
  return { ...said, preview: excerptAt(shown, at, PREVIEW_CHARS) };
}

/** The first `limit` places in a session that hold a text. */
export function search(conversation: Conversation, { text: wanted, limit }: { text: string; limit: number }): Match[] {
  const pattern = searchPattern(wanted);
  if (!pattern) return [];
  return saidIn(conversation.unmasked, wanted.trim())
    .filter(({ text }) => pattern.test(text))
    .take(limit)
    .map((said) => matchOf(said, pattern))
    .toArray();
}
