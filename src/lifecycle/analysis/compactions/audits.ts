import { audit, messageAuditItem, threadAuditItem, type AuditEntry, type Fate } from "../../domain/audit.ts";
import type { Step } from "../../domain/source.ts";
import { sum } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { assembliesAround } from "./assemblies.ts";
import { sincePreviousTurn } from "./own-compaction.ts";

/** The steps that an audit hangs on: a runtime's compaction, an engine's, or the assembly that revealed one. */
export const AUDITED = ["native-compaction", "compact", "assemble"] as const;
export type AuditedStep = Step<(typeof AUDITED)[number]>;

export interface AuditSummary {
  spanId: number;
  backend: "engine" | "codex-app-server";
  tokensBefore: number;
  tokensAfter: number;
  summary: string | null;
  encrypted: boolean;
  counts: Record<Fate, number>;
  /** The totals come from sizes in bytes, in a file that is too large to tokenize. */
  estimated?: true;
  /** The totals are the provider's counts of the requests on either side, with their instructions. */
  isProviders?: true;
  /** What the engine itself reported. */
  claimed?: { tokensBefore?: number; tokensAfter?: number };
}

/** Undefined where there is nothing to compare, as on a remote app-server. */
export function auditOf(entry: Entry, step: AuditedStep): AuditEntry[] | undefined {
  const known = step.indexed?.audit?.();
  if (known) return known;
  if (step.kind === "assemble") return entry.is("turn") ? sincePreviousTurn(entry) : undefined;
  if (step.kind === "native-compaction") {
    const change = step.output?.change;
    return change && audit(change.before.map(threadAuditItem), change.after.map(threadAuditItem));
  }
  const { before, after, inferred } = assembliesAround(entry, step);
  if (!before || !after) return undefined;
  const entries = audit(before.messages.map(messageAuditItem), after.messages.map(messageAuditItem));
  // A window that has slid since the last turn is no compaction.
  const hasOnlySlid =
    inferred &&
    !step.output?.compacted &&
    entries.some(({ fate }) => fate !== "kept") &&
    !entries.some(({ fate, item }) => fate === "added" && item.kind === "summary");
  return hasOnlySlid ? undefined : entries;
}

export function auditAt(conversation: Conversation, stepId: number): AuditEntry[] {
  const found = conversation.find(stepId, ...AUDITED);
  return (found && auditOf(found.entry, found.step)) ?? [];
}

export function summarizeAudit(entry: Entry, span: AuditedStep): AuditSummary[] {
  const estimate = span.indexed?.estimate?.();
  const entries = estimate ? [] : auditOf(entry, span)?.slice();
  if (!entries) return [];
  const count = (fate: Fate): number => entries.filter((each) => each.fate === fate).length;
  const added = entries.filter(({ fate }) => fate === "added").map(({ item }) => item);
  const summaries = added.filter(({ kind }) => kind === "summary").map(({ text }) => text);
  const figures = {
    spanId: span.id,
    tokensBefore: sum(entries, ({ fate, item }) => (fate === "added" ? 0 : countTokens(item.text))),
    tokensAfter: sum(entries, ({ after }) => countTokens(after?.text ?? "")),
    counts: { kept: count("kept"), truncated: count("truncated"), dropped: count("dropped"), added: count("added") },
    ...(estimate && { ...estimate, estimated: true as const }),
  };

  if (span.kind === "native-compaction") {
    const { change, details } = span.output ?? {};
    const backend = details?.backend === "codex-app-server" ? details.backend : "engine";
    return [{ ...figures, backend, summary: change?.summary ?? null, encrypted: change?.summary === null }];
  }
  const result = span.kind === "compact" ? span.output?.result : undefined;
  const numeric = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);
  const claimed = result
    ? { tokensBefore: numeric(result.tokensBefore), tokensAfter: numeric(result.tokensAfter) }
    : undefined;
  const summary = typeof result?.summary === "string" ? result.summary : summaries.join("\n\n") || null;
  return [{ ...figures, backend: "engine", summary, encrypted: false, claimed }];
}
