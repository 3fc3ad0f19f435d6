import { head, sum } from "../../support/basics.ts";

const MAX_SENTENCE_CHARS = 300;
const COMMON_WORDS = new Set(
  `a about again an and any are as at be by can could did do does for from had has have how i in is it its me must my of
   on or our please remind say said should tell that the their there this to us use was we were what when where which
   who why will with would you your`.split(/\s+/),
);

const NOT_FOUND = "That is not in the context that I was given.";
const FOUND = "From the context: ";
export const NOTED = "Noted.";

/** A text's statements, without the markup and the stock phrases that surround them in a request. */
export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.?!])\s+|(?<=[。？！])|\n/)
    .map((sentence) => head(sentence.trim().replace(/^- /, "").replace(FOUND, ""), MAX_SENTENCE_CHARS))
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence) && !/^(?:<[^>]*>|\[\w+\])$/.test(sentence))
    .filter((sentence) => sentence !== NOT_FOUND && sentence !== NOTED);
}

export const isQuestion = (sentence: string): boolean => /[?？]$|か。$/.test(sentence);

/** Japanese has no spaces, so runs of kanji or katakana count as words. */
function keywordsOf(sentence: string): Set<string> {
  const words = sentence.toLowerCase().match(/\p{sc=Han}+|[\p{sc=Katakana}ー]+|[\p{sc=Latin}\p{sc=Cyrillic}\p{N}]+/gu);
  return new Set(words?.filter((word) => !COMMON_WORDS.has(word)).map((word) => word.replace(/(?<=\w{3})s$/, "")));
}

/** The statement that shares most of the question's keywords, if it has more than half. The newest wins a tie. */
export function answer(question: string, sentences: string[]): string {
  const wanted = keywordsOf(question);
  let best = { shared: Math.floor(wanted.size / 2) + 1, reply: NOT_FOUND };
  for (const sentence of sentences.filter((each) => !isQuestion(each))) {
    const shared = keywordsOf(sentence).intersection(wanted).size;
    if (shared >= best.shared) best = { shared, reply: FOUND + sentence };
  }
  return best.reply;
}

const SUMMARY_SHARE = 0.25;
const MIN_SUMMARY_CHARS = 200;
const MAX_SUMMARY_CHARS = 1200;
const SIGNS_OF_IMPORTANCE = [
  { sign: /\b(?:must|never|always|only|do not|don't|decided|deadline)\b|必ず|禁止|決定|締め切り|ないで/i, weight: 3 },
  { sign: /[\w.-]\/[\w.-]|`/, weight: 2 },
  { sign: /\d/, weight: 1 },
  { sign: /[.。]$/, weight: 2 },
];

const ASKED_FOR_WEIGHT = 10;

/** Picks the sentences that are about what is `askedFor` or look most worth keeping, and lists them in their order. */
export function summarize(sentences: string[], askedFor = ""): string {
  const wanted = keywordsOf(askedFor);
  const isAskedFor = (sentence: string): boolean => wanted.size > 0 && !keywordsOf(sentence).isDisjointFrom(wanted);
  const statements = [...new Set(sentences)].filter((sentence) => !isQuestion(sentence));
  const share = sum(statements, (sentence) => sentence.length) * SUMMARY_SHARE;
  let room = Math.min(MAX_SUMMARY_CHARS, Math.max(MIN_SUMMARY_CHARS, share));

  const scored = statements.map((sentence) => ({
    sentence,
    score:
      sum(SIGNS_OF_IMPORTANCE, ({ sign, weight }) => (sign.test(sentence) ? weight : 0)) +
      (isAskedFor(sentence) ? ASKED_FOR_WEIGHT : 0),
  }));
  const chosen = new Set<string>();
  for (const { sentence } of scored.toSorted((a, b) => b.score - a.score)) {
    if (sentence.length > room && chosen.size > 0) continue;
    chosen.add(sentence);
    room -= sentence.length;
  }
  const lines = statements.filter((sentence) => chosen.has(sentence)).map((sentence) => `- ${sentence}`);
  return lines.join("\n") || "Nothing was stated.";
}
