import { audit, messageAuditItem, threadAuditItem, type AuditEntry, type Fate } from "../compaction/audit.ts";
import { fullTextOf, isSummary, type AgentMessage } from "../engine/messages.ts";
import type { Recording } from "../recording/recording.ts";
import type { Span } from "../recording/spans.ts";
import { sum } from "../support/basics.ts";
import { countTokens } from "../support/tokens.ts";
import { perEndedSpan, recent, remembered } from "./memo.ts";
import { mirroredOf } from "./turn.ts";

/** The span that an audit hangs on: a runtime's compaction, an engine's, or the assembly that revealed one. */
type AuditSpan = Span<"native-compaction"> | Span<"compact"> | Span<"assemble">;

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
  /** What the engine itself reported. */
  claimed?: { tokensBefore?: number; tokensAfter?: number };
}

export interface Compaction {
  rootId: number;
  /** The turn that it happened in, or the last one before it. */
  turn: number;
  trigger: "manual" | "auto";
  policy: string;
  ok: boolean;
  compacted: boolean;
  reason?: string;
  details?: unknown;
  /** Why the native compaction failed, when the engine's result is the one that counts. */
  nativeFailure?: string;
  /** Another program's file says nothing of the policy, and a session not even of the trigger. */
  inFile?: true;
  audits: AuditSummary[];
}

const auditMessages = (before: AgentMessage[], after: AgentMessage[]): AuditEntry[] =>
  audit(before.map(messageAuditItem), after.map(messageAuditItem));

export function auditEntries(recording: Recording, spanId: number): AuditEntry[] | undefined {
  if (recording.index) return recording.index.audit(spanId);
  const [span] = recording.spans({ id: spanId, kinds: ["native-compaction", "compact", "assemble"] }) as AuditSpan[];
  if (span?.kind === "assemble") return sincePreviousTurn(recording, span);
  if (span?.kind === "native-compaction") {
    const change = recording.output(span)?.change;
    return change && audit(change.before.map(threadAuditItem), change.after.map(threadAuditItem));
  }
  if (!span) return undefined;
  const assemblies = recording.spans({ kinds: ["assemble"], rootId: span.rootId });
  const before = recording.output(assemblies.findLast(({ id }) => id < span.id));
  const after = recording.output(assemblies.find(({ id }) => id > span.id));
  return before && after && auditMessages(before.messages, after.messages);
}

const summaryIn = remembered((message: AgentMessage) => (isSummary(message) ? fullTextOf(message) : null));
const summariesIn = recent(
  (messages: AgentMessage[]) => new Set(messages.map(summaryIn).filter((text) => text !== null)),
);

/** Compares an assembly with what it would be had the engine only added the turn before to its last one. */
function sincePreviousTurn(recording: Recording, span: Span<"assemble">): AuditEntry[] | undefined {
  const [previous] = recording.spans({ kinds: ["turn"], turn: (span.turn ?? 0) - 1 });
  const before = previous && recording.output(recording.last("assemble", previous.id));
  const after = recording.output(span);
  // Without a new summary nothing was compacted, and nearly every turn is spared the audit.
  if (!before || !after || summariesIn(after.messages).isSubsetOf(summariesIn(before.messages))) return undefined;
  return auditMessages([...before.messages, ...mirroredOf(recording, previous.id)], after.messages);
}

function summarize(recording: Recording, span: AuditSpan): AuditSummary[] {
  const estimate = recording.index?.estimateAudit(span.id);
  const entries = estimate ? [] : auditEntries(recording, span.id)?.slice();
  if (!entries) return [];
  const count = (fate: Fate): number => entries.filter((entry) => entry.fate === fate).length;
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
    const { change, details } = recording.output(span) ?? {};
    const backend = details?.backend === "codex-app-server" ? details.backend : "engine";
    return [{ ...figures, backend, summary: change?.summary ?? null, encrypted: change?.summary === null }];
  }
  const result = span.kind === "compact" ? recording.output(span)?.result : undefined;
  const numeric = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);
  const claimed = result
    ? { tokensBefore: numeric(result.tokensBefore), tokensAfter: numeric(result.tokensAfter) }
    : undefined;
  const summary = typeof result?.summary === "string" ? result.summary : summaries.join("\n\n") || null;
  return [{ ...figures, backend: "engine", summary, encrypted: false, claimed }];
}

const manualCompaction = perEndedSpan((recording, root: Span<"compaction">): Omit<Compaction, "turn"> => {
  const { ok = false, compacted = false, reason = root.error?.message, result } = recording.output(root) ?? {};
  const spans = recording.spans({ kinds: ["compact", "native-compaction"], rootId: root.id }) as AuditSpan[];
  // An engine that only delegated has no layer of its own to show.
  const onlyDelegated = ({ spanId, counts }: AuditSummary): boolean => {
    const delegated = recording.spans({ kinds: ["native-compaction"], parentId: spanId })[0];
    // The built-in runtime compacts the mirror, so what changed in the assembly is that same compaction.
    const inMirror = recording.output(delegated)?.details?.backend === "openclaw";
    return delegated !== undefined && (inMirror || counts.dropped + counts.truncated + counts.added === 0);
  };
  const audits = spans.flatMap((span) => summarize(recording, span)).filter((each) => !onlyDelegated(each));
  const policy = recording.input(root).setup.compaction;
  const native = recording.last("native-compaction", root.id);
  const outcome = recording.output(native);
  const nativeFailure = ok && !outcome?.ok ? (outcome?.reason ?? native?.error?.message) : undefined;
  return {
    rootId: root.id,
    trigger: "manual",
    policy,
    ok,
    compacted,
    reason,
    details: result?.details,
    nativeFailure,
    audits,
  };
});

const automaticCompactions = perEndedSpan((recording, root: Span<"turn">, follows): Omit<Compaction, "turn">[] => {
  const common = { rootId: root.id, trigger: "auto", policy: recording.input(root).setup.compaction } as const;
  const native = recording.spans({ kinds: ["native-compaction"], rootId: root.id }).map((span) => {
    const { ok = false, compacted = false, reason, details } = recording.output(span) ?? {};
    return { ...common, ok, compacted, reason, details, audits: summarize(recording, span) };
  });

  // The built-in runtime asks the engine to compact when the model says that the context is too long.
  const overflows = recording.spans({ kinds: ["compact"], rootId: root.id }).map((span) => {
    const { ok = false, compacted = false, reason = span.error?.message } = recording.output(span) ?? {};
    return { ...common, ok, compacted, reason, audits: summarize(recording, span) };
  });
  if (overflows.length > 0) return native.length > 0 ? native : overflows;

  // An engine that compacts on its own tells nobody. It shows as a new summary in place of dropped messages.
  const assemble = follows === "turn" ? recording.last("assemble", root.id) : undefined;
  const entries = (assemble && sincePreviousTurn(recording, assemble)) ?? [];
  const hasNewSummary = entries.some(({ fate, item }) => fate === "added" && item.kind === "summary");
  if (!assemble || !hasNewSummary || !entries.some(({ fate }) => fate === "dropped")) return native;
  return [{ ...common, ok: true, compacted: true, audits: summarize(recording, assemble) }, ...native];
});

/** Every compaction of a session, by whichever layer, in order. */
export function compactionsOf(recording: Recording): Compaction[] {
  const origin = recording.index && { inFile: true as const };
  // A file has no assemblies to compare, so of its many turns only those with a native compaction need a look.
  const worthALook = origin && new Set(recording.spans({ kinds: ["native-compaction"] }).map(({ rootId }) => rootId));
  let turn = 0;
  let previousEngine: string | undefined;
  const roots = recording.spans({ kinds: ["turn", "compaction"], parentId: null }) as (
    | Span<"turn">
    | Span<"compaction">
  )[];
  return roots.flatMap((root) => {
    turn = root.turn ?? turn;
    if (root.kind === "turn" && worthALook?.has(root.id) === false) return [];
    const { engine } = recording.input(root).setup;
    const follows = previousEngine === engine ? "turn" : "other";
    previousEngine = root.kind === "turn" ? engine : undefined;
    if (root.kind === "compaction")
      return root.endedAt === null ? [] : [{ ...manualCompaction(recording, root), ...origin, turn }];
    return automaticCompactions(recording, root, follows).map((compaction) => ({ ...compaction, ...origin, turn }));
  });
}
