import { tally } from "../context/messages.ts";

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

/** `loose` is as much as an error message can share with a long conversation by chance. */
export type Kinship = "clear" | "loose" | "none";

/** How many of a conversation's commonest terms say what it is about, and how many of those lead. */
const TOPIC = { terms: 100, leading: 10 };
/** No stock text has so many of a conversation's terms, or of its commonest. */
const PLENTY = { anywhere: 20, common: 12 };

/** Words of four letters that come up most are grammar, as "that" and "with" are. */
const canLead = ({ length }: string): boolean => length !== STEM_CHARS - 1;

/** Whether a text with these `terms` is about the same as `texts`. */
export function kinshipOf(terms: Set<string>, texts: string[]): Kinship {
  const counts = tally(texts.flatMap((text) => [...termsIn(text)]));
  const ranked = [...counts].toSorted(([, a], [, b]) => b - a);
  const common = ranked.slice(0, TOPIC.terms).filter(([term]) => terms.has(term));
  const [, leadingCount = 0] = ranked.filter(([term]) => canLead(term))[TOPIC.leading - 1] ?? [];
  const leading = common.filter(([term, count]) => canLead(term) && count >= Math.max(2, leadingCount)).length;
  const leads = leading >= Math.min(3, terms.size / 5);
  const share = common.length / terms.size;
  const hasPlenty = common.length >= PLENTY.common || terms.intersection(counts).size >= PLENTY.anywhere;
  if (hasPlenty || share >= 2 / 3 || (leads && common.length > 1 && share >= 1 / 4)) return "clear";
  return common.length > 1 && share >= 1 / 4 ? "loose" : "none";
}
