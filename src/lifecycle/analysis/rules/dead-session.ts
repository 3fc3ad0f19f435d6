import { fullTextOf } from "../../domain/engine/messages.ts";
import { formatCount, plural } from "../../support/basics.ts";
import { numberOf, type Conversation, type Turn } from "../conversation/conversation.ts";
import { cutsOf } from "../findings/cuts.ts";
import { briefly, curingResetsIn, failuresUpTo, MIN_FAILURES, placeOfFailure } from "../findings/failures.ts";
import type { Hit } from "../findings/finding.ts";
import { outlinesOf } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";
import { sizedCallsIn } from "../findings/spending.ts";
import { describeSize, describeTurns, quote } from "../findings/wording.ts";

const LISTED_MESSAGES = 4;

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
  const error = briefly(first.root.output?.error);
  const good = sizedCallsIn(first.turnBefore ?? first).at(-1);
  const span = isOver
    ? `in ${describeTurns(numberOf(first), numberOf(last))}, until the session was reset`
    : `from turn ${numberOf(first)} on`;
  return [
    {
      severity: isOver ? "warning" : "error",
      blame: first.engine ? "model" : "input",
      subject: String(first.id),
      cost: { turns: failures.length },
      message: `Every request failed ${span}: ${plural(failures.length, "turn")} in a row, the first ${error ? `with “${error}”` : "with no reply"}.`,
      evidence: [
        ...enteredBefore(first),
        ...(good ? [`Turn ${good.turn}'s last request had ${formatCount(good.tokens)} tokens`] : []),
      ],
      fix: "If the error is about the request, what came just before is sent again each time: take it out of the transcript, or start over with /new. Otherwise check the provider, its key and its quota.",
      place: placeOfFailure(first),
    },
  ];
}

/** Failures that ended by themselves were an outage. Those that only a reset ended were the session's. */
function endedByReset(conversation: Conversation, ongoing: Turn[]): Hit[] {
  const runs = curingResetsIn(conversation).map((turn) => failuresUpTo(conversation.turn(turn)));
  const longest = new Map(runs.map((run) => [run[0], run]));
  longest.delete(ongoing[0]);
  return [...longest.values()].flatMap((run) => hitOf(run, true));
}

export const deadSession: Rule = {
  id: "dead-session",
  version: 3,
  needs: [],
  scope: "session",
  check({ conversation }) {
    const ongoing = failuresUpTo(conversation.turns.at(-1));
    return [...endedByReset(conversation, ongoing), ...hitOf(ongoing, false)];
  },
};
