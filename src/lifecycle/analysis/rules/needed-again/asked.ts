import { inTranscript } from "../../../domain/views/link.ts";
import { numberOf, type Turn } from "../../conversation/conversation.ts";
import { TurnEvidence } from "../../findings/evidence.ts";
import type { Hit } from "../../findings/finding.ts";
import { outlinesOf } from "../../findings/outlines.ts";
import { Phrase } from "../../findings/phrases.ts";
import { answerTo } from "../../findings/questions.ts";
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
    const found = answerTo(question, statements);
    if (found && lacked(turn, found.answer, { inTurn: "counts" })) return { question, ...found };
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
    place: inTranscript(turn.id, -1),
  };
}
