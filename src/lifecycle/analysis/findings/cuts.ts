import type { AuditEntry, AuditItem } from "../../domain/audit.ts";
import { outlineOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { parsePrompt } from "../../domain/projection/format.ts";
import { imageSizesIn, type Sized } from "../../domain/sized.ts";
import type { Step } from "../../domain/source.ts";
import type { Blame } from "../../domain/views/blame.ts";
import type { Cost } from "../../domain/views/cost.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import { derived, derivedByKey } from "../../support/derived.ts";
import { auditOf, AUDITED, type AuditedStep } from "../compactions/audits.ts";
import { compactionsOf } from "../compactions/compactions.ts";
import { numberOf, type Conversation, type Entry } from "../conversation/conversation.ts";
import { callsIn } from "../ledger/ledger.ts";
import { atAudit } from "./links.ts";
import { sizedCallsIn, spentOn, type SizedCall } from "./spending.ts";

/** One layer's part in a compaction that took place. Unlike a `Compaction`, it costs a file no count of tokens. */
export interface Cut {
  entry: Entry;
  step: AuditedStep;
  /** The turn that it happened in, or the last one before it. */
  turn: number;
  layer: "engine" | "codex";
  /** Who answers for its summary. A session file does not say which engine wrote one. */
  blame: Blame;
  /** Also true where a session file does not say who asked for it. */
  isAutomatic: boolean;
  /** Null where it is encrypted, or there is none. */
  summary(): string | null;
  /** An engine's audit may have to wait for the next turn. */
  awaitsAudit?: boolean;
  /** The same layer's cut before it. */
  previous?: Cut;
  place: ViewLink;
}

type Found = Omit<Cut, "previous" | "place">;

const stepsInFile = derived((entry: Entry) => entry.steps("compact", "native-compaction"));

const summaryIn = derived(
  (step: Step<"compact" | "native-compaction">) =>
    (step.kind === "compact" ? step.output?.result?.summary : step.output?.change?.summary) ?? null,
);

function* inFile({ entries }: Conversation): Generator<Found> {
  let turn = 0;
  for (const entry of entries) {
    if (entry.is("turn")) turn = numberOf(entry);
    for (const step of stepsInFile(entry)) {
      const common = { entry, step, turn, summary: (): string | null => summaryIn(step) };
      yield step.kind === "compact"
        ? { ...common, layer: "engine", blame: "input", isAutomatic: true }
        : { ...common, layer: "codex", blame: "codex", isAutomatic: step.input.trigger === "auto" };
    }
  }
}

function* inRecording(conversation: Conversation): Generator<Found> {
  for (const { turn, trigger, layers, audits } of compactionsOf(conversation)) {
    for (const { spanId, layer: actor, compacted } of layers) {
      const found = compacted && conversation.find(spanId, ...AUDITED);
      const layer = actor === "codex" ? actor : "engine";
      const summary = (): string | null => audits.find((audit) => audit.spanId === spanId)?.summary ?? null;
      const awaitsAudit = !audits.some((audit) => audit.spanId === spanId);
      if (found) yield { ...found, turn, layer, blame: layer, isAutomatic: trigger === "auto", summary, awaitsAudit };
    }
  }
}

export const cutsOf = derived((conversation: Conversation): Cut[] => {
  const newest = new Map<Cut["layer"], Cut>();
  return Array.from(conversation.has("assembly") ? inRecording(conversation) : inFile(conversation), (found) => {
    const cut = { ...found, previous: newest.get(found.layer), place: atAudit(found.entry.id, found.step.id) };
    newest.set(cut.layer, cut);
    return cut;
  });
});

/** Keeps what `work` makes of a cut for as long as its entry stays the same. */
export function perCut<T>(work: (cut: Cut) => T): (cut: Cut) => T {
  const known = derivedByKey((_entry: Entry, _stepId: number, cut: Cut) => work(cut));
  return (cut) => (cut.awaitsAudit ? work(cut) : known(cut.entry, cut.step.id, cut));
}

function projectionOf(prompt: string): Sized["projection"] {
  const parsed = parsePrompt(prompt);
  return parsed && { bytes: Buffer.byteLength(prompt) - Buffer.byteLength(parsed.rest) };
}

function sized({ role, kind, text, raw }: AuditItem): Sized {
  const { call_id: callId } = raw as { call_id?: string };
  const calls = role === "assistant" && !("type" in (raw as object)) ? outlineOf(raw as AgentMessage).calls : undefined;
  return {
    role,
    kind,
    bytes: Buffer.byteLength(text),
    isEmpty: text === "",
    images: imageSizesIn(raw as object),
    projection: role === "user" ? projectionOf(text) : undefined,
    calls: role === "toolCall" && callId ? [callId] : calls,
  };
}

/** What became of each item. `fates` has their sizes, and `read` has their texts at the same positions. */
export function itemsOf({ entry, step }: Cut): { fates: AuditEntry<Sized>[]; read: AuditEntry[] } {
  const { indexed } = step;
  if (indexed?.fates && indexed.audit) return { fates: indexed.fates(), read: indexed.audit() };
  const read = auditOf(entry, step) ?? [];
  return {
    read,
    fates: read.map(({ fate, item, after }) => ({ fate, item: sized(item), after: after && sized(after) })),
  };
}

/** In bytes, without instructions, which Codex writes again. */
export const sizesOf = perCut((cut): { before: number; dropped: number; after: number; dropsUnsized: boolean } => {
  const sizes = { before: 0, dropped: 0, after: 0, dropsUnsized: false };
  for (const { fate, item, after } of itemsOf(cut).fates) {
    if (item.kind === "instructions") continue;
    if (fate !== "added") sizes.before += item.bytes;
    if (fate === "dropped") sizes.dropped += item.bytes;
    sizes.after += after?.bytes ?? 0;
    sizes.dropsUnsized ||=
      fate === "dropped" && (item.images !== undefined || item.bytes === 0 || item.role === "reasoning");
  }
  return sizes;
});

/** The calls of the conversation on either side of it, the nearest last and first. */
export function callsAround({ entry: { conversation }, turn, step }: Cut): { before: SizedCall[]; after: SizedCall[] } {
  const near = conversation.turns.slice(Math.max(0, turn - 2), turn + 1).flatMap((each) => sizedCallsIn(each));
  const isAfter = ({ at }: SizedCall): boolean => at > step.startedAt;
  return { before: near.filter((call) => !isAfter(call)), after: near.filter(isAfter) };
}

/** Of the summaries that some compactions asked for. */
export const spentOnCuts = (cuts: Cut[]): Cost =>
  spentOn(
    [...new Set(cuts.map(({ entry }) => entry))].flatMap((entry) =>
      callsIn(entry).filter(({ kind }) => kind === "compaction"),
    ),
  );
