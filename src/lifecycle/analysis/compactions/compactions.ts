import { audit, messageAuditItem, threadAuditItem, type AuditEntry, type Fate } from "../../domain/audit.ts";
import { harnessIdFor } from "../../domain/settings/selection.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import { sum } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import { perEndedSpan } from "../conversation/derived.ts";
import type { LayerOutcome } from "./layers.ts";
import { sincePreviousTurn } from "./own-compaction.ts";
import { countedSaving, reportedSaving } from "./saving.ts";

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
  /** What each layer did. `ok`, `compacted` and `reason` speak only for the one whose result counts. */
  layers: LayerOutcome[];
  /** Another program's file says nothing of the policy, and a session not even of the trigger. */
  inFile?: true;
  audits: AuditSummary[];
}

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
  return before && after && audit(before.messages.map(messageAuditItem), after.messages.map(messageAuditItem));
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

function layerOf(recording: Recording, span: AuditSpan, audits: AuditSummary[]): LayerOutcome {
  const outcome = span.kind === "assemble" ? { ok: true, compacted: true, reason: undefined } : recording.output(span);
  const { ok = false, compacted = false, reason = span.error?.message } = outcome ?? {};
  const [root] = recording.spans({ id: span.rootId, kinds: ["turn", "compaction"] });
  const isBuiltin = root && harnessIdFor(recording.input(root).setup) === "openclaw";
  const layer = span.kind !== "native-compaction" ? "engine" : isBuiltin ? "runtime" : "codex";
  const summary = audits.find(({ spanId, estimated }) => spanId === span.id && !estimated);
  const saving = summary && countedSaving(auditEntries(recording, span.id)?.slice() ?? [], summary.encrypted);
  return { layer, spanId: span.id, ok, compacted, reason: typeof reason === "string" ? reason : undefined, saving };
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
  const outcomes = spans.map((span) => layerOf(recording, span, audits));
  // Nor has it an outcome of its own, unless that differs from the one that it was handed.
  const onlyPassedOn = (own: LayerOutcome): boolean => {
    const [delegated] = recording.spans({ kinds: ["native-compaction"], parentId: own.spanId });
    return !own.saving && outcomes.some(({ spanId, ok: handed }) => spanId === delegated?.id && handed === own.ok);
  };
  const layers = outcomes.filter((each) => !onlyPassedOn(each));
  return {
    rootId: root.id,
    trigger: "manual",
    policy,
    ok,
    compacted,
    reason,
    details: result?.details,
    layers,
    audits,
  };
});

const automaticCompactions = perEndedSpan((recording, root: Span<"turn">, follows): Omit<Compaction, "turn">[] => {
  const common = { rootId: root.id, trigger: "auto", policy: recording.input(root).setup.compaction } as const;
  const compactionAt = (span: AuditSpan): Omit<Compaction, "turn"> => {
    const audits = summarize(recording, span);
    const layer = layerOf(recording, span, audits);
    const details = span.kind === "native-compaction" ? recording.output(span)?.details : undefined;
    const { ok, compacted, reason } = layer;
    return { ...common, ok, compacted, reason, details, layers: [layer], audits };
  };
  const native = recording.spans({ kinds: ["native-compaction"], rootId: root.id }).map(compactionAt);

  // The built-in runtime asks the engine to compact when the model says that the context is too long.
  const overflows = recording.spans({ kinds: ["compact"], rootId: root.id });
  if (overflows.length > 0) return native.length > 0 ? native : overflows.map(compactionAt);

  const assemble = follows === "turn" ? recording.last("assemble", root.id) : undefined;
  const entries = (assemble && sincePreviousTurn(recording, assemble)) ?? [];
  const hasNewSummary = entries.some(({ fate, item }) => fate === "added" && item.kind === "summary");
  if (!assemble || !hasNewSummary || !entries.some(({ fate }) => fate === "dropped")) return native;
  return [compactionAt(assemble), ...native];
});

/** The turn that sends the first request after a compaction, once it has begun. */
export const turnAfter = (recording: Recording, { trigger, turn }: Compaction): Span<"turn"> | undefined =>
  recording.spans({ kinds: ["turn"], turn: trigger === "manual" ? turn + 1 : turn })[0];

/** Unlike the rest of a compaction, the provider's count of what it left comes with a later request. */
function withReportedSavings(recording: Recording, compaction: Compaction): Compaction {
  const layers = compaction.layers.map((outcome) => {
    const { layer, spanId, saving } = outcome;
    const next = layer === "codex" ? turnAfter(recording, compaction) : undefined;
    return saving && next?.endedAt
      ? { ...outcome, saving: reportedSaving(recording, next, String(spanId), saving) }
      : outcome;
  });
  return { ...compaction, layers };
}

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
  const compactions = roots.flatMap((root): Compaction[] => {
    turn = root.turn ?? turn;
    if (root.kind === "turn" && worthALook?.has(root.id) === false) return [];
    const { engine } = recording.input(root).setup;
    if (root.kind === "compaction") {
      const compaction = root.endedAt === null ? undefined : manualCompaction(recording, root);
      // Only what Codex does to its thread leaves the engine's assemblies on either side comparable.
      if (!compaction?.layers.every(({ layer }) => layer === "codex")) previousEngine = undefined;
      return compaction ? [{ ...compaction, ...origin, turn }] : [];
    }
    const follows = previousEngine === engine ? "turn" : "other";
    previousEngine = engine;
    return automaticCompactions(recording, root, follows).map((compaction) => ({ ...compaction, ...origin, turn }));
  });
  return origin ? compactions : compactions.map((compaction) => withReportedSavings(recording, compaction));
}
