import { fullTextOf } from "../../domain/engine/messages.ts";
import { formatCount, head, plural } from "../../support/basics.ts";
import { numberOf, type Conversation, type Turn } from "../conversation/conversation.ts";
import { resetsIn } from "../conversation/resets.ts";
import { cutsOf } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import { atRow, atStep } from "../findings/links.ts";
import { countedIn, outlinesOf } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";
import { describeSize, describeTurns, quote } from "../findings/wording.ts";

const MIN_FAILURES = 3;
const MAX_ERROR_CHARS = 200;
const LISTED_MESSAGES = 4;
/** OpenClaw writes these replies itself, whatever the state of the model. */
const NOT_MODELS = ["gateway-injected", "delivery-mirror"];

/** `unknown` is a turn that was stopped, is still running or never asked the model. */
function fateOf(turn: Turn): "answered" | "failed" | "unknown" {
  const status = turn.root.output?.status;
  if (status === "failed") return status;
  const replies = outlinesOf(turn).filter(({ role, kind }) => role !== "user" && kind === "conversation");
  if (status !== "completed" || replies.length === 0 || NOT_MODELS.includes(turn.root.input.setup.model))
    return "unknown";
  return replies.every(({ role, isEmpty }) => role === "assistant" && isEmpty) ? "failed" : "answered";
}

/** The failures that lead up to the turn `last` with no answer among them, in order. */
function failuresUpTo(last: Turn | undefined): Turn[] {
  const failures: Turn[] = [];
  for (let turn = last; turn; turn = turn.turnBefore) {
    const fate = fateOf(turn);
    if (fate === "failed") failures.push(turn);
    // A tool's result shows that a request of this turn was still answered.
    if (fate === "answered" || outlinesOf(turn).some(({ role }) => role === "toolResult")) break;
  }
  return failures.toReversed();
}

/** What the first failed request had that the last good one did not. */
function enteredBefore(first: Turn): string[] {
  const since = first.turnBefore?.id ?? 0;
  const cuts = cutsOf(first.conversation).filter(({ entry }) => entry.id >= since && entry.id <= first.id);
  const messages = [first.turnBefore, first].flatMap((turn) => {
    const all = turn ? outlinesOf(turn).map((outline, index) => ({ turn, outline, index })) : [];
    const said = all.filter(({ outline }) => !outline.isEmpty && outline.kind !== "instructions");
    return said.slice(turn === first ? -LISTED_MESSAGES : -1);
  });
  return [
    ...cuts.map(({ turn }) => `Just before: a compaction at turn ${turn}`),
    ...messages.slice(-LISTED_MESSAGES).map(({ turn, outline, index }) => {
      const message = turn.said[index];
      return `Just before: ${outline.role} ${quote(message ? fullTextOf(message) : "")}, ${describeSize(outline)}, in turn ${numberOf(turn)}`;
    }),
  ];
}

function hitOf(failures: Turn[], isOver: boolean): Hit[] {
  const [first, last] = [failures[0], failures.at(-1)];
  if (!first || !last || failures.length < MIN_FAILURES) return [];
  const error = head(first.root.output?.error ?? "", MAX_ERROR_CHARS).replace(/\s+/g, " ");
  const good = countedIn(first.turnBefore ?? first).at(-1);
  const span = isOver
    ? `in ${describeTurns(numberOf(first), numberOf(last))}, until the session was reset`
    : `from turn ${numberOf(first)} on`;
  return [
    {
      severity: isOver ? "warning" : "error",
      blame: first.engine ? "model" : "input",
      subject: String(first.id),
      message: `Every request failed ${span}: ${plural(failures.length, "turn")} in a row, the first ${error ? `with “${error}”` : "with no reply"}.`,
      evidence: [
        ...enteredBefore(first),
        ...(good ? [`Turn ${numberOf(good.turn)}'s last request had ${formatCount(good.tokens)} tokens`] : []),
      ],
      fix: "If the error is about the request, what came just before is sent again each time: take it out of the transcript, or start over with /new. Otherwise check the provider, its key and its quota.",
      place: outlinesOf(first).length > 0 ? atRow(first.id, -1) : atStep(first.root),
    },
  ];
}

/** Failures that ended by themselves were an outage. Those that only a reset ended were the session's. */
function endedByReset(conversation: Conversation, ongoing: Turn[]): Hit[] {
  const runs = resetsIn(conversation).map(({ turn }) => failuresUpTo(conversation.turn(turn)));
  const longest = new Map(runs.map((run) => [run[0], run]));
  longest.delete(ongoing[0]);
  return [...longest.values()].flatMap((run) => hitOf(run, true));
}

export const deadSession: Rule = {
  id: "dead-session",
  version: 1,
  needs: [],
  scope: "session",
  check({ conversation }) {
    const ongoing = failuresUpTo(conversation.turns.at(-1));
    return [...endedByReset(conversation, ongoing), ...hitOf(ongoing, false)];
  },
};
