// What a text is about, in any language and with no list of words.

/** Scripts that put no spaces between words, or whose words are short. Hiragana is left out: it is mostly grammar. */
const DENSE = String.raw`\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;
const RUNS = new RegExp(String.raw`([${DENSE}]{2,})|[[\p{L}\p{M}]--[${DENSE}\p{sc=Hiragana}]]{4,}`, "gv");
/** The start of a word outlasts its endings. */
const STEM_CHARS = 5;

/** The stems of its longer words, and each pair of neighbouring characters where there are no words. */
export function termsIn(text: string): Set<string> {
  const terms = new Set<string>();
  for (const [run, dense] of text.toLowerCase().matchAll(RUNS)) {
    if (!dense) terms.add(run.slice(0, STEM_CHARS));
    else for (let at = 2; at <= dense.length; at += 1) terms.add(dense.slice(at - 2, at));
  }
  return terms;
}
