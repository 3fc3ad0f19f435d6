import { audit, messageAuditItem, type AuditEntry, type AuditItem } from "../../domain/audit.ts";
import { fullTextOf, isSummary, type AgentMessage } from "../../domain/engine/messages.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import { recent, remembered } from "../conversation/derived.ts";
import { mirroredOf } from "../conversation/entry.ts";

// An engine that compacts on its own tells nobody. It shows as a new summary in place of dropped messages.

/** A shorter answer, such as a classifier's "yes", may be in a summary by chance. */
const RECOGNISABLE_CHARS = 48;

const summaryIn = remembered((message: AgentMessage) => (isSummary(message) ? fullTextOf(message) : null));
const summariesIn = recent((messages: AgentMessage[]) => messages.map(summaryIn).filter((text) => text !== null));

/** A summary that reads as before is new if the model wrote it again, which a window that only slides never asks. */
function writtenBetween(recording: Recording, earlier: Span, later: Span, summaries: string[]): string[] {
  const answers = recording
    .spans({ kinds: ["llm"] })
    .filter(({ endedAt }) => endedAt && endedAt > (earlier.endedAt ?? 0) && endedAt <= (later.endedAt ?? 0))
    .flatMap((call) => recording.output(call)?.text.trim() ?? []);
  return summaries.filter((summary) =>
    answers.some((text) => text.length >= Math.min(RECOGNISABLE_CHARS, summary.length / 2) && summary.includes(text)),
  );
}

/** Compares an assembly with what it would be had the engine only added the turn before to its last one. */
export function sincePreviousTurn(recording: Recording, span: Span<"assemble">): AuditEntry[] | undefined {
  const [previous] = recording.spans({ kinds: ["turn"], turn: (span.turn ?? 0) - 1 });
  const earlier = previous && recording.last("assemble", previous.id);
  const [before, after] = [recording.output(earlier)?.messages, recording.output(span)?.messages];
  if (!earlier || !before || !after) return undefined;

  // Without a new summary nothing was compacted, and nearly every turn is spared the audit.
  const [had, has] = [summariesIn(before), summariesIn(after)];
  if (has.length === 0) return undefined;
  const grown = [...before, ...mirroredOf(recording, earlier.rootId)];
  const isFamiliar = has.length <= had.length && new Set(has).isSubsetOf(new Set(had));
  const rewritten = isFamiliar && after.length < grown.length ? writtenBetween(recording, earlier, span, has) : [];
  if (isFamiliar && rewritten.length === 0) return undefined;

  const unmatched = (item: AuditItem): AuditItem =>
    item.kind === "summary" && rewritten.includes(item.text) ? { ...item, keys: [] } : item;
  return audit(grown.map(messageAuditItem), after.map(messageAuditItem).map(unmatched));
}
