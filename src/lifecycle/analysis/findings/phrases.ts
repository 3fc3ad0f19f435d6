import { head } from "../../support/basics.ts";
import { factsIn } from "../context/facts.ts";
import { termsIn } from "./terms.ts";
// How alike two short texts are, in any language.

/** Where a script has no spaces, each character stands for a word. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORDS = new RegExp(String.raw`[${UNSPACED}]|[[\p{L}\p{M}\p{N}]--[${UNSPACED}]]+`, "gv");
const SENTENCE_END = /(?<=[.!?؟।])\s+|(?<=[。！？])|\n+/;
const QUESTION = /[?？؟]|[吗呢か][。\s]*$/;
/** A prompt says what it is about before it goes on to what was pasted. */
const READ = { chars: 1500, sentences: 12 };

export class Phrase {
  readonly text: string;
  #pairs?: Set<string>;
  #facts?: Set<string>;
  #terms?: Set<string>;

  constructor(text: string) {
    this.text = text;
  }

  /** Each two words that follow each other. */
  get pairs(): Set<string> {
    if (this.#pairs) return this.#pairs;
    const words = this.text.toLowerCase().match(WORDS) ?? [];
    return (this.#pairs = new Set(words.slice(1).map((word, at) => `${words[at]} ${word}`)));
  }

  get facts(): Set<string> {
    return (this.#facts ??= factsIn(this.text));
  }

  get terms(): Set<string> {
    return (this.#terms ??= termsIn(this.text));
  }

  get isQuestion(): boolean {
    return QUESTION.test(this.text);
  }

  /** How much of its wording another has. Two that differ in a number say different things, however alike the rest is. */
  shareIn(other: Phrase): number {
    const share = shareOfSet(this.pairs, other.pairs);
    const differs = (pair: string): boolean =>
      /\d/.test(pair) && !other.pairs.has(pair) && !this.#keepsNumberOf(pair, other);
    return share >= 1 / 2 && this.pairs.values().some(differs) ? 0 : share;
  }

  /** A name with digits in it may stand in another place. */
  #keepsNumberOf(pair: string, other: Phrase): boolean {
    const digits = pair.split(" ").filter((word) => /\d/.test(word));
    return [...this.facts].some(
      (fact) => other.facts.has(fact) && digits.every((word) => fact.toLowerCase().includes(word)),
    );
  }
}

export const shareOfSet = (own: Set<string>, other: Set<string>): number =>
  own.intersection(other).size / (own.size || 1);

export const sentencesOf = (text: string): Phrase[] =>
  head(text, READ.chars)
    .split(SENTENCE_END, READ.sentences)
    .map((sentence) => new Phrase(sentence.trim()));
