import { numberOf, type Turn } from "../../conversation/conversation.ts";
import { TurnEvidence } from "../../findings/evidence.ts";
import type { Hit } from "../../findings/finding.ts";
import { atRow } from "../../findings/links.ts";
import { outlinesOf } from "../../findings/outlines.ts";
import { Phrase, shareOfSet } from "../../findings/phrases.ts";
import { termsIn } from "../../findings/terms.ts";
import { toolUsesIn } from "../../findings/tool-uses.ts";
import { quote } from "../../findings/wording.ts";
import {
  archivedFor,
  describeStatement,
  followsLoss,
  lacked,
  lossOf,
  promptOf,
  replyOf,
  TURNS_AFTER_ARCHIVE,
  turnsBefore,
  type Statement,
} from "./statements.ts";
const WATCHED_TURNS = 30;
/** A longer prompt brings what it needs. */
const MAX_PROMPT_BYTES = 1000;
const CLEAR_MATCH = 0.4;

/** How surely a statement is what a question is about: by a name that they share, or by their words. */
function bearingOn(question: Phrase, { phrase }: Statement): number {
  const shared = (own: Set<string>, other: Set<string>): number =>
    own.intersection(other).size >= 2 ? shareOfSet(own, other) : 0;
  const byWords = Math.max(shared(question.pairs, phrase.pairs), shared(question.terms, phrase.terms) - 0.1);
  const isNamed = [...question.facts].some((fact) => phrase.text.includes(fact) && phrase.facts.has(fact));
  return phrase.isQuestion ? 0 : (isNamed ? 1 : 0) + byWords + shareOfSet(question.pairs, phrase.pairs) / 100;
}

/** What a statement says beyond the question: its names and numbers or, if it has none, its longer words. */
function answerIn({ phrase }: Statement, question: Phrase): string[] {
  const coded = phrase.text.match(/[\w-]*\d[\w-]{2,}/g) ?? [];
  const facts = [...new Set([...phrase.facts, ...coded])].filter((fact) => !question.text.includes(fact));
  const terms = phrase.terms.difference(question.terms);
  const words = phrase.text.match(/[\p{L}\p{M}]{6,12}/gu) ?? [];
  return facts.length > 0 ? facts : words.filter((word) => !termsIn(word).isDisjointFrom(terms));
}

/** The user asked about something that had been said, and the agent neither held it nor looked it up. */
export function unansweredIn(turn: Turn): { question: Phrase; statement: Statement; answer: string[] } | undefined {
  const isShort = (outlinesOf(turn)[0]?.bytes ?? 0) <= MAX_PROMPT_BYTES;
  const isAfterLoss = followsLoss(turn, WATCHED_TURNS);
  if (!isShort || (!isAfterLoss && numberOf(turn) > TURNS_AFTER_ARCHIVE) || toolUsesIn(turn).length > 0)
    return undefined;
  const questions = promptOf(turn).filter(({ phrase }) => phrase.isQuestion);
  if (questions.length === 0 || turn.root.output?.status !== "completed") return undefined;

  const earlier = isAfterLoss ? turnsBefore(turn).flatMap((each) => [...promptOf(each), ...replyOf(each)]) : [];
  const statements = [...archivedFor(turn), ...earlier];
  for (const { phrase: question } of questions) {
    const ranked = statements
      .map((statement) => ({ statement, bearing: bearingOn(question, statement) }))
      .filter(({ statement, bearing }) => bearing >= CLEAR_MATCH && answerIn(statement, question).length > 0)
      .toSorted((a, b) => b.bearing - a.bearing);
    const [best, , third] = ranked;
    // A question that fits many statements as well is about none of them.
    if (!best || (third?.bearing === best.bearing && best.bearing < 1)) continue;
    const answer = answerIn(best.statement, question);
    if (lacked(turn, answer, { inTurn: "counts" })) return { question, statement: best.statement, answer };
  }
  return undefined;
}

export function askedFor({ turn }: TurnEvidence): Hit | undefined {
  const unanswered = unansweredIn(turn);
  if (!unanswered) return undefined;
  const { question, statement, answer } = unanswered;
  const { cause, ...remedy } = lossOf(statement, answer[0] ?? "", turn);
  return {
    severity: "warning",
    ...remedy,
    subject: "asked",
    message: `In turn ${numberOf(turn)} the user asked ${quote(question.text)}, and the answer had been lost in ${cause}.`,
    evidence: [describeStatement(statement), `The reply was ${quote(turn.root.output?.reply ?? "")}`],
    place: atRow(turn.id, -1),
  };
}
