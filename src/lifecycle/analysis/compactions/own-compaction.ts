import { audit, messageAuditItem, type AuditEntry, type AuditItem } from "../../domain/audit.ts";
import { fullTextOf, isSummary, type AgentMessage } from "../../domain/engine/messages.ts";
import type { Span } from "../../domain/spans.ts";
import { derived } from "../../support/derived.ts";
import { startsWith } from "../context/messages.ts";
import type { Conversation, Turn } from "../conversation/conversation.ts";

// An engine that compacts on its own tells nobody. It shows as a new summary in place of dropped messages.

/** A shorter answer, such as a classifier's "yes", may be in a summary by chance. */
const RECOGNISABLE_CHARS = 48;

const summaryIn = derived((message: AgentMessage) => (isSummary(message) ? fullTextOf(message) : undefined));
const summariesIn = (messages: AgentMessage[]): string[] =>
  messages.map(summaryIn).filter((text) => text !== undefined);

/** A summary that reads as before is new if the model wrote it again, which a window that only slides never asks. */
function writtenBetween(conversation: Conversation, earlier: Span, later: Span, summaries: string[]): string[] {
  const answers = conversation
    .steps("llm")
    .filter(({ endedAt }) => endedAt && endedAt > (earlier.endedAt ?? 0) && endedAt <= (later.endedAt ?? 0))
    .flatMap((call) => call.output?.text.trim() ?? []);
  return summaries.filter((summary) =>
    answers.some((text) => text.length >= Math.min(RECOGNISABLE_CHARS, summary.length / 2) && summary.includes(text)),
  );
}

/** Compares an assembly with what it would be had the engine only added the turn before to its last one. */
export function sincePreviousTurn(turn: Turn): AuditEntry[] | undefined {
  const previous = turn.turnBefore;
  const [earlier, span] = [previous?.last("assemble"), turn.last("assemble")];
  const [before, after] = [earlier?.output?.messages, span?.output?.messages];
  // Without something dropped and a new summary nothing was compacted, and nearly every turn is spared the audit.
  if (!previous || !earlier || !span || !before || !after) return undefined;
  const grown = [...before, ...previous.said];
  if (startsWith(after, grown)) return undefined;
  const [had, has] = [summariesIn(before), summariesIn(after)];
  if (has.length === 0) return undefined;
  const isFamiliar = has.length <= had.length && new Set(has).isSubsetOf(new Set(had));
  const rewritten =
    isFamiliar && after.length < grown.length ? writtenBetween(turn.conversation, earlier, span, has) : [];
  if (isFamiliar && rewritten.length === 0) return undefined;

  const unmatched = (item: AuditItem): AuditItem =>
    item.kind === "summary" && rewritten.includes(item.text) ? { ...item, keys: [] } : item;
  return audit(grown.map(messageAuditItem), after.map(messageAuditItem).map(unmatched));
}
