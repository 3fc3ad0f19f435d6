import { textOf } from "../../../domain/engine/messages.ts";
import { wordsIn } from "../../../domain/turn/origin.ts";
import { inTranscript } from "../../../domain/views/link.ts";
import { firstWhere, head } from "../../../support/basics.ts";
import { derivedByKey } from "../../../support/derived.ts";
import { numberOf, type Turn } from "../../conversation/conversation.ts";
import { cutsOf, type Cut } from "../../findings/cuts.ts";
import type { Hit } from "../../findings/finding.ts";
import { outlinesOf } from "../../findings/outlines.ts";
import { Phrase, shareOfSet } from "../../findings/phrases.ts";
import { quote } from "../../findings/wording.ts";
import { promptOf, turnsBefore } from "./statements.ts";
/** Within one turn an agent may well say much the same of its progress twice. */
const ALIKE = { inOtherTurn: 0.6, inSameTurn: 0.9 };
/** Less, such as "Done", answers anything. */
const MIN_PAIRS = 8;
const READ_CHARS = 1500;

/** A message in which the agent speaks and calls no tool. */
interface Words {
  turn: Turn;
  row: number;
  /** How many of the conversation's compactions came before it. */
  cuts: number;
  bytes: number;
}

const phraseOf = (text: string): Phrase => new Phrase(head(text, READ_CHARS));
const phraseAt = derivedByKey((turn: Turn, row: number) => phraseOf(textOf(turn.said[row] ?? { role: "assistant" })));

function wordsOfAgent(turn: Turn, cuts: Cut[]): Words[] {
  return outlinesOf(turn).flatMap(({ role, calls, bytes, time = turn.root.endedAt ?? 0 }, row) => {
    const isLater = ({ entry, step }: Cut): boolean => entry.id >= turn.id && step.startedAt >= time;
    return role === "assistant" && !calls && bytes > 0
      ? { turn, row, bytes, cuts: firstWhere(cuts.length, (at) => isLater(cuts[at] as Cut)) }
      : [];
  });
}

const leastShare = (now: Words, then: Words): number => (now.turn === then.turn ? ALIKE.inSameTurn : ALIKE.inOtherTurn);

/** Where the agent first said much the same. Words that also came twice with no compaction just before are its habit. */
function firstSaying(now: Words, earlier: Words[]): Words | undefined {
  const phrase = phraseAt(now.turn, now.row);
  let first: { words: Words; followsCut: boolean } | undefined;
  for (const [at, words] of [...earlier.entries()].toReversed()) {
    const isNear = Math.max(now.bytes, words.bytes) <= 2 * Math.min(now.bytes, words.bytes);
    if (!isNear || shareOfSet(phrase.pairs, phraseAt(words.turn, words.row).pairs) < ALIKE.inOtherTurn) continue;
    if (first && !first.followsCut) return undefined;
    first = { words, followsCut: earlier[at - 1]?.cuts !== words.cuts };
  }
  const then = first && phraseAt(first.words.turn, first.words.row);
  return first && then && Math.min(phrase.shareIn(then), then.shareIn(phrase)) >= leastShare(now, first.words)
    ? first.words
    : undefined;
}

function isAskedAgain(now: Words, first: Words): boolean {
  if (now.turn === first.turn) return false;
  const [asked, prompt] = [first, now].map(({ turn }) => phraseOf(wordsIn(turn.root.input.prompt))) as [Phrase, Phrase];
  return (
    prompt.text === asked.text ||
    shareOfSet(prompt.terms, asked.terms.union(phraseAt(now.turn, now.row).terms)) >= 1 / 2
  );
}

/** A compaction that keeps a question and drops its answer leaves it looking open. */
export function answeredAgain(cut: Cut): Hit | undefined {
  const { conversation } = cut.entry;
  const [cuts, near] = [cutsOf(conversation), conversation.turns.slice(Math.max(0, cut.turn - 1), cut.turn + 1)];
  const now = near.flatMap((turn) => wordsOfAgent(turn, cuts)).find((each) => each.cuts > cuts.indexOf(cut));
  if (!now || cuts[now.cuts - 1] !== cut || phraseAt(now.turn, now.row).pairs.size < MIN_PAIRS) return undefined;

  const earlier = [...turnsBefore(now.turn), now.turn]
    .flatMap((turn) => wordsOfAgent(turn, cuts))
    .filter((each) => each.cuts < now.cuts);
  const first = firstSaying(now, earlier);
  if (!first || promptOf(first.turn).length === 0 || isAskedAgain(now, first)) return undefined;
  const { turn, row } = now;
  return {
    severity: "warning",
    blame: cut.blame,
    subject: "answered",
    message: `After the compaction at turn ${cut.turn}, the agent answered an old prompt again: ${quote(wordsIn(first.turn.root.input.prompt))}.`,
    evidence: [`It had answered that in turn ${numberOf(first.turn)}: ${quote(phraseAt(turn, row).text)}`],
    fix:
      cut.layer === "codex"
        ? "Codex keeps the user's old messages and drops their answers. Ask side questions in another thread, or start a new one for the task in hand."
        : "Have the summary say which questions are answered, and keep the exchange in hand after it.",
    place: inTranscript(turn.id, row - outlinesOf(turn).length),
  };
}
