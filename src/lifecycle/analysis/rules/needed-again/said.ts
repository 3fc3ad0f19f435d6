import { inTranscript } from "../../../domain/views/link.ts";
import { numberOf, type Turn } from "../../conversation/conversation.ts";
import { TurnEvidence } from "../../findings/evidence.ts";
import { fateOf } from "../../findings/failures.ts";
import type { Hit } from "../../findings/finding.ts";
import { outlinesOf } from "../../findings/outlines.ts";
import { Phrase, shareOfSet } from "../../findings/phrases.ts";
import { termsIn } from "../../findings/terms.ts";
import { quote } from "../../findings/wording.ts";
import { contextOf } from "../../held/evidence.ts";
import { describeStatement, followsLoss, lacked, lossOf, promptOf, turnsBefore } from "./statements.ts";
const WATCHED_TURNS = 8;
const ALIKE = 0.6;
/** A shorter sentence, such as an order to run the tests, comes up again whatever the model holds. */
const MIN_PAIRS = { withFact: 4, without: 8 };

const isTelling = ({ pairs, facts }: Phrase): boolean =>
  pairs.size >= MIN_PAIRS.without || (pairs.size >= MIN_PAIRS.withFact && facts.size > 0);

/** The user told the agent something a second time, after the first had been lost. */
export function saidAgain({ turn }: TurnEvidence): Hit | undefined {
  if (!followsLoss(turn, WATCHED_TURNS)) return undefined;
  const told = promptOf(turn).filter(({ phrase }) => !phrase.isQuestion && phrase.pairs.size >= MIN_PAIRS.withFact);
  const earlier = turnsBefore(turn).toReversed();
  for (const { phrase } of told) {
    // What is said more often than that is a habit, or a template.
    const [first, second] = earlier
      .values()
      .flatMap((each) => (fateOf(each) === "answered" ? promptOf(each) : []))
      .filter((each) => shareOfSet(each.phrase.pairs, phrase.pairs) >= ALIKE);
    if (!first || second || !isTelling(first.phrase) || first.phrase.shareIn(phrase) < ALIKE) continue;
    const facts = [...first.phrase.facts.intersection(phrase.facts)];
    const marks = facts.length > 0 ? facts : [first.phrase.text];
    if (!lacked(turn, marks, { inTurn: "is ignored" }) || (facts.length === 0 && isSummarized(first.phrase, turn)))
      continue;
    const { cause, ...remedy } = lossOf(first, marks[0] ?? "", turn);
    return {
      severity: "warning",
      ...remedy,
      subject: "said",
      message: `In turn ${numberOf(turn)} the user had to say again what had been lost in ${cause}: ${quote(phrase.text)}.`,
      evidence: [describeStatement(first)],
      place: inTranscript(turn.id, -outlinesOf(turn).length),
    };
  }
  return undefined;
}

/** A summary may keep it in other words. */
function isSummarized({ terms }: Phrase, turn: Turn): boolean {
  const summaries = contextOf(turn)?.parts.flatMap(({ part }) => (part.isSummary ? part.text : [])) ?? [];
  return shareOfSet(terms, termsIn(summaries.join("\n"))) >= ALIKE;
}
