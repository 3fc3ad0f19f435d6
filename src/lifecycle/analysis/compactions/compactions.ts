import { harnessIdFor } from "../../domain/settings/selection.ts";
import type { Step } from "../../domain/source.ts";
import { derived, derivedByKey } from "../../support/derived.ts";
import { numberOf, type Conversation, type Entry, type Turn } from "../conversation/conversation.ts";
import { revealingStep } from "./assemblies.ts";
import { auditOf, summarizeAudit, type AuditedStep, type AuditSummary } from "./audits.ts";
import { countedSizes } from "./counted-sizes.ts";
import type { LayerOutcome } from "./layers.ts";
import { sincePreviousTurn } from "./own-compaction.ts";
import { countedSaving, reportedSaving } from "./saving.ts";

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

type Undated = Omit<Compaction, "turn">;

function layerOf(entry: Turn | Entry<"compaction">, step: AuditedStep, audits: AuditSummary[]): LayerOutcome {
  const outcome = step.kind === "assemble" ? { ok: true, compacted: true, reason: undefined } : step.output;
  const { ok = false, compacted = false, reason = step.error?.message } = outcome ?? {};
  const layer =
    step.kind !== "native-compaction"
      ? "engine"
      : harnessIdFor(entry.root.input.setup) === "openclaw"
        ? "runtime"
        : "codex";
  const summary = audits.find(({ spanId, estimated }) => spanId === step.id && !estimated);
  const saving = summary && countedSaving(auditOf(entry, step)?.slice() ?? [], summary.encrypted);
  const awaitsTurn =
    step.kind === "compact" &&
    compacted &&
    entry.engine !== undefined &&
    !entry.assembly &&
    entry.conversation.turns.every(({ id }) => id < entry.id);
  const why = typeof reason === "string" ? reason : undefined;
  return { layer, spanId: step.id, ok, compacted, reason: why, saving, ...(awaitsTurn && { awaitsTurn }) };
}

/** Changes when a later turn adds to what is known of a compaction. */
function sequelOf(entry: Entry<"compaction">): string {
  const step = entry.last("compact");
  return `${step && revealingStep(entry, step)?.id} ${(entry.conversation.turns.at(-1)?.id ?? 0) > entry.id}`;
}

const manualCompaction = derivedByKey((entry: Entry<"compaction">, _sequel: string): Undated => {
  const { input, output, error } = entry.root;
  const { ok = false, compacted = false, reason = error?.message, result } = output ?? {};
  const steps = entry.steps("compact", "native-compaction");
  const delegatedBy = (id: number): Step<"native-compaction"> | undefined =>
    entry.under({ id }, "native-compaction")[0];
  // An engine that only delegated has no layer of its own to show.
  const onlyDelegated = ({ spanId, counts }: AuditSummary): boolean => {
    const delegated = delegatedBy(spanId);
    // The built-in runtime compacts the mirror, so what changed in the assembly is that same compaction.
    const inMirror = delegated?.output?.details?.backend === "openclaw";
    return delegated !== undefined && (inMirror || counts.dropped + counts.truncated + counts.added === 0);
  };
  const audits = steps.flatMap((step) => summarizeAudit(entry, step)).filter((each) => !onlyDelegated(each));
  const outcomes = steps.map((step) => layerOf(entry, step, audits));
  // Nor has it an outcome of its own, unless that differs from the one that it was handed.
  const onlyPassedOn = (own: LayerOutcome): boolean =>
    !own.saving &&
    outcomes.some(({ spanId, ok: handed }) => spanId === delegatedBy(own.spanId)?.id && handed === own.ok);
  const layers = outcomes.filter((each) => !onlyPassedOn(each));
  const policy = input.setup.compaction;
  return {
    rootId: entry.id,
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

/** `follows` is `turn` when the assembly can be compared with that of the turn before. */
const automaticCompactions = derivedByKey((turn: Turn, follows: "turn" | "other"): Undated[] => {
  const compactionAt = (step: AuditedStep): Undated => {
    const { setup } = turn.root.input;
    const audits = summarizeAudit(turn, step);
    const layer = layerOf(turn, step, audits);
    const details = step.kind === "native-compaction" ? step.output?.details : undefined;
    const { ok, compacted, reason } = layer;
    return {
      rootId: turn.id,
      trigger: "auto",
      policy: setup.compaction,
      ok,
      compacted,
      reason,
      details,
      layers: [layer],
      audits,
    };
  };
  const native = turn.steps("native-compaction").map(compactionAt);

  // The built-in runtime asks the engine to compact when the model says that the context is too long.
  const overflows = turn.steps("compact");
  if (overflows.length > 0) return native.length > 0 ? native : overflows.map(compactionAt);

  const assemble = follows === "turn" ? turn.last("assemble") : undefined;
  const entries = (assemble && sincePreviousTurn(turn)) ?? [];
  const hasNewSummary = entries.some(({ fate, item }) => fate === "added" && item.kind === "summary");
  if (!assemble || !hasNewSummary || !entries.some(({ fate }) => fate === "dropped")) return native;
  return [compactionAt(assemble), ...native];
});

/** The turn that sends the first request after a compaction, once it has begun. */
export const turnAfter = (conversation: Conversation, { trigger, turn }: Compaction): Turn | undefined =>
  conversation.turn(trigger === "manual" ? turn + 1 : turn);

/** Unlike the rest of a compaction, the provider's count of what it left comes with a later request. */
function withReportedSavings(conversation: Conversation, compaction: Compaction): Compaction {
  const layers = compaction.layers.map((outcome) => {
    const { layer, spanId, saving } = outcome;
    const next = layer === "codex" ? turnAfter(conversation, compaction) : undefined;
    const best = saving && next && !next.isRunning ? reportedSaving(next, spanId, saving) : saving;
    return best
      ? { ...outcome, saving: { ...best, reported: best.reported ?? countedSizes(conversation, spanId) } }
      : outcome;
  });
  const audits = compaction.audits.map((audit) => {
    const counted = countedSizes(conversation, audit.spanId);
    const sizes = counted && { tokensBefore: counted.before, tokensAfter: counted.after };
    return sizes ? { ...audit, ...sizes, estimated: undefined, isProviders: true as const } : audit;
  });
  return { ...compaction, layers, audits };
}

/** Every compaction of a session, by whichever layer, in order. */
export const compactionsOf = derived((conversation: Conversation): Compaction[] => {
  const origin = conversation.has("assembly") ? {} : { inFile: true as const };
  const compactions: Compaction[] = [];
  let turn = 0;
  let previousEngine: string | undefined;
  for (const entry of conversation.entries) {
    if (entry.is("compaction")) {
      const compaction = entry.isRunning ? undefined : manualCompaction(entry, sequelOf(entry));
      // Only what Codex does to its thread leaves the engine's assemblies on either side comparable.
      if (!compaction?.layers.every(({ layer }) => layer === "codex")) previousEngine = undefined;
      if (compaction) compactions.push({ ...compaction, ...origin, turn });
    } else if (entry.is("turn")) {
      const { engine } = entry.root.input.setup;
      turn = numberOf(entry);
      for (const compaction of automaticCompactions(entry, previousEngine === engine ? "turn" : "other"))
        compactions.push({ ...compaction, ...origin, turn });
      previousEngine = engine;
    }
  }
  return compactions.map((compaction) => withReportedSavings(conversation, compaction));
});
