import { LRUCache } from "lru-cache";
import { formsOf } from "../../domain/views/presence.ts";
import type { Item } from "./file-index.ts";

/** JSON writes these as they are, or as `\uXXXX`, however often it is nested in other JSON. */
const WORD = /[\p{L}\p{N}\p{M}_.-]+/gu;
const MAX_WORDS = 4;
const MAX_WORD_CHARS = 64;

const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0");

/** Every way in which a character can stand in a line's undecoded bytes. */
function spellingsOf(char: string): string {
  if (char < "\x80") return char === "." ? "\\." : char;
  const forms = [...new Set([char, char.toLowerCase(), char.toUpperCase()])].flatMap((form) => [
    [...Buffer.from(form)].map((byte) => `\\x${hex(byte, 2)}`).join(""),
    form.replace(/[^]/g, (unit) => `\\\\{1,4}u${hex(unit.charCodeAt(0), 4)}`),
  ]);
  return `(?:${forms.join("|")})`;
}

const wordsOf = (text: string): RegExp[] =>
  (text.match(WORD) ?? [])
    .toSorted((a, b) => b.length - a.length)
    .slice(0, MAX_WORDS)
    .map((word) => new RegExp(Array.from(word).slice(0, MAX_WORD_CHARS).map(spellingsOf).join(""), "i"));

const patterns = new LRUCache<string, RegExp[][]>({ max: 32, memoMethod: (text) => formsOf(text).map(wordsOf) });

/** Rules out the items that cannot hold `text` by their raw bytes, many times faster than parsing them. */
export function prefilterFor(text: string): (item: Item | undefined) => boolean {
  const forms = patterns.memo(text);
  // The items that a compaction kept are all in its one line, which can be very long.
  let last: { item: Item; mayHold: boolean } | undefined;
  return (item) => {
    if (!item) return false;
    if (last?.item.source !== item.source || last.item.start !== item.start) {
      const bytes = item.source.lines.bytesAt(item);
      last = { item, mayHold: forms.some((words) => words.every((word) => word.test(bytes))) };
    }
    return last.mayHold;
  };
}
