import { isSummary, type AgentMessage } from "../../domain/engine/messages.ts";
import { usableTokens } from "../../domain/projection/limits.ts";
import { isCommandMessage, withoutCommands } from "../../domain/turn/command-messages.ts";
import { head, plural } from "../../support/basics.ts";
import { keyOf, tally, tokensIn, wordsOf } from "../context/messages.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

/** Enough of a text's start to recognise it once it has been cut or wrapped. */
const RECOGNISABLE_CHARS = 48;

/** The newest exchange, if the turn before added it and it ended well. An engine is not given the other kind. */
function previousExchange({
  turn: { history },
  previous,
}: TurnEvidence): { start: number; messages: AgentMessage[] } | undefined {
  const start = history.findLastIndex((message) => message.role === "user" && !isCommandMessage(message));
  const exchange = withoutCommands(history.slice(start));
  const ending = exchange.at(-1);
  const endedWell = ending?.role === "assistant" && !["aborted", "error"].includes(String(ending.stopReason));
  if (start < (previous?.turn.history.length ?? 0) || !endedWell || previous?.input.heartbeat) return undefined;
  return { start, messages: exchange.filter((message) => wordsOf(message).trim() !== "") };
}

/** Whether the assembly has something new that may stand for what it left out. */
function hasNewSummary({ turn: { history }, assembly, previous, compactions }: TurnEvidence): boolean {
  const known = new Set([...history, ...(previous?.assembly?.messages ?? [])].map(keyOf));
  const compacted = compactions.some(({ audits }) => audits.some(({ backend }) => backend === "engine"));
  return assembly?.messages.some((message) => !known.has(keyOf(message)) && (compacted || isSummary(message))) ?? false;
}

export const recentTurnMissing: Rule = {
  id: "recent-turn-missing",
  version: 2,
  needs: ["assembly"],
  scope: "turn",
  check(evidence) {
    const { turn, assembly, transcript, input } = evidence;
    const exchange = previousExchange(evidence);
    if (!assembly || !exchange?.messages.length) return undefined;
    // A reply such as "Done." proves nothing when an older turn ended the same way.
    const inExchange = tally(exchange.messages.map(keyOf));
    const unique = exchange.messages.filter(
      (message) => transcript.count(keyOf(message)) === inExchange.get(keyOf(message)),
    );
    const isThere = (message: AgentMessage): boolean => {
      const start = head(wordsOf(message).trim(), RECOGNISABLE_CHARS);
      const holds = (each: AgentMessage): boolean => wordsOf(each).includes(start);
      return assembly.messages.findLastIndex(holds) >= 0 || Boolean(assembly.systemPromptAddition?.includes(start));
    };
    if ((unique.length > 0 ? unique : exchange.messages).some(isThere) || hasNewSummary(evidence)) return undefined;
    if (tokensIn(exchange.messages) > usableTokens(input.setup.tokenBudget)) return undefined;

    const unchanged = evidence.previous?.assembly?.messages.map(keyOf).join() === assembly.messages.map(keyOf).join();
    return {
      severity: "error",
      blame: "engine",
      message:
        `The assembly of ${plural(assembly.messages.length, "message")} ${unchanged ? "has not changed since the turn before, and " : ""}` +
        `lacks the previous exchange, which began ${quote(wordsOf(exchange.messages[0] as AgentMessage))}.`,
      fix: "Store each turn before the next assemble, and cut the oldest messages rather than the newest.",
      place: atMessage(turn, "inHistory", exchange.start),
    };
  },
};
