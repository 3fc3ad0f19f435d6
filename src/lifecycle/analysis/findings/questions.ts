import { Phrase, shareOfSet } from "./phrases.ts";
import { termsIn } from "./terms.ts";
// Which earlier sentence a question is about.

const CLEAR_MATCH = 0.4;

/** How surely a statement is what a question is about: by a name that they share, or by their words. */
function bearingOn(question: Phrase, phrase: Phrase): number {
  const shared = (own: Set<string>, other: Set<string>): number =>
    own.intersection(other).size >= 2 ? shareOfSet(own, other) : 0;
  const byWords = Math.max(shared(question.pairs, phrase.pairs), shared(question.terms, phrase.terms) - 0.1);
  const isNamed = [...question.facts].some((fact) => phrase.text.includes(fact) && phrase.facts.has(fact));
  return phrase.isQuestion ? 0 : (isNamed ? 1 : 0) + byWords + shareOfSet(question.pairs, phrase.pairs) / 100;
}

/** What a statement says beyond the question: its names and numbers or, if it has none, its longer words. */
function answerIn(phrase: Phrase, question: Phrase): string[] {
  const coded = phrase.text.match(/[\w-]*\d[\w-]{2,}/g) ?? [];
  const facts = [...new Set([...phrase.facts, ...coded])].filter((fact) => !question.text.includes(fact));
  const terms = phrase.terms.difference(question.terms);
  const words = phrase.text.match(/[\p{L}\p{M}]{6,12}/gu) ?? [];
  return facts.length > 0 ? facts : words.filter((word) => !termsIn(word).isDisjointFrom(terms));
}

export function answerTo<Said extends { phrase: Phrase }>(
  question: Phrase,
  earlier: Said[],
): { statement: Said; answer: string[] } | undefined {
  const [best, , third] = earlier
    .map((statement) => ({ statement, bearing: bearingOn(question, statement.phrase) }))
    .filter(({ statement, bearing }) => bearing >= CLEAR_MATCH && answerIn(statement.phrase, question).length > 0)
    .toSorted((a, b) => b.bearing - a.bearing);
  // A question that fits many statements as well is about none of them.
  if (!best || (third?.bearing === best.bearing && best.bearing < 1)) return undefined;
  return { statement: best.statement, answer: answerIn(best.statement.phrase, question) };
}
