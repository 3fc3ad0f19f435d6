import { head } from "../../support/basics.ts";
import { neutralize } from "../projection/format.ts";

/** Whether `text` holds `wanted` as it is, as a projection escapes it, or as a tool call's JSON does. */
export function finderOf(wanted: string): (text: string) => boolean {
  const spellings = [...new Set([wanted, neutralize(wanted), JSON.stringify(wanted).slice(1, -1)])];
  return (text) => spellings.some((spelling) => text.includes(spelling));
}

const LEAD_IN_CHARS = 24;

/** A text as it is, with its accents composed and apart, and without full-width forms. */
export const formsOf = (text: string): string[] => [
  ...new Set([text, ...["NFC", "NFD", "NFKC"].map((form) => text.normalize(form))]),
];

/**
 * What a search box looks for: the text in any letter case, however its accents are composed, in half or full width,
 * and as a projection escapes it. It knows nothing of words, which Japanese and Chinese do not set apart.
 */
export function searchPattern(typed: string, flags = ""): RegExp | undefined {
  const text = typed.trim();
  if (text === "") return undefined;
  const spellings = [...new Set([...formsOf(text), neutralize(text)])];
  return new RegExp(spellings.map((spelling) => RegExp.escape(spelling)).join("|"), `iu${flags}`);
}

/** Up to `length` characters of a text, starting just before a place in it. */
export function excerptAt(text: string, at: number, length: number): string {
  const start = at - LEAD_IN_CHARS;
  return start <= 0 ? head(text, length) : `…${head(text.slice(start), length).replace(/^\p{Cs}/u, "")}`;
}

/** The same, around the pattern's first match. */
export const excerpt = (text: string, pattern: RegExp | undefined, length: number): string =>
  excerptAt(text, pattern ? text.search(pattern) : 0, length);
