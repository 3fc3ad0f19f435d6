import { excerpt, searchPattern } from "../../domain/views/presence.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { saidIn, type Said } from "./said.ts";

const PREVIEW_CHARS = 160;

export type Match = Omit<Said, "text"> & { preview: string };

export const matchOf = ({ text, ...said }: Said, pattern: RegExp | undefined): Match => ({
  ...said,
  preview: excerpt(text, pattern, PREVIEW_CHARS),
});

/** The first `limit` places in a session that hold a text. */
export function search(conversation: Conversation, { text: wanted, limit }: { text: string; limit: number }): Match[] {
  const pattern = searchPattern(wanted);
  if (!pattern) return [];
  return saidIn(conversation, wanted.trim())
    .filter(({ text }) => pattern.test(text))
    .take(limit)
    .map((said) => matchOf(said, pattern))
    .toArray();
}
