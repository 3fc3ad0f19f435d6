import { formatCount, head } from "../../support/basics.ts";
import { InputError } from "../../support/errors.ts";
import { neutralize } from "../projection/format.ts";

/** A line break, a space, or how JSON writes either. Text that was selected on a screen has them in other places. */
const GAP = String.raw`(?:\s|\\+[nrt])+`;

const anyOf = (spellings: string[]): string =>
  [...new Set(spellings)].map((spelling) => spelling.split(/\s+/).map(RegExp.escape).join(GAP)).join("|");

/** Matches `wanted` as it is, as a projection escapes it, or as a tool call's JSON does. */
export function patternOf(wanted: string): RegExp {
  const spaced = wanted.replace(/\s+/g, " ");
  return new RegExp(anyOf([spaced, neutralize(wanted), JSON.stringify(spaced).slice(1, -1)]));
}

export function finderOf(wanted: string): (text: string) => boolean {
  const pattern = patternOf(wanted);
  return (text) => pattern.test(text);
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
  return new RegExp(anyOf([...formsOf(text), neutralize(text)]), `iu${flags}`);
}

/** Up to `length` characters of a text, starting just before a place in it. */
export function excerptAt(text: string, at: number, length: number): string {
  const start = at - LEAD_IN_CHARS;
  return start <= 0 ? head(text, length) : `…${head(text.slice(start), length).replace(/^\p{Cs}/u, "")}`;
}

/** The same, around the pattern's first match. */
export const excerpt = (text: string, pattern: RegExp | undefined, length: number): string =>
  excerptAt(text, pattern ? text.search(pattern) : 0, length);

const MAX_PIN_CHARS = 10_000;

/** Each once. A much longer text would make a pattern that cannot be run. */
export function asPins(texts: string[]): string[] {
  if (texts.some(({ length }) => length > MAX_PIN_CHARS))
    throw new InputError(`A pin can have at most ${formatCount(MAX_PIN_CHARS)} characters`);
  return [...new Set(texts)];
}
