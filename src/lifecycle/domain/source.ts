import type { AuditEntry, Fate } from "./audit.ts";
import type { CallRecord } from "./calls.ts";
import type { Surroundings } from "./gateway.ts";
import type { HeldItems } from "./held.ts";
import type { Sized } from "./sized.ts";
import type { Span, SpanInput, SpanKind, SpanOutput } from "./spans.ts";
import type { TurnKind } from "./turn/origin.ts";

/** What a source may or may not hold. A rule says which of these it cannot do without. */
export const NEEDS = {
  usage: "the provider's token counts",
  thread: "Codex's thread",
  assembly: "the engine's calls",
  request: "captured requests",
  host: "the host's own steps",
} as const;
export type Need = keyof typeof NEEDS;

export interface AuditEstimate {
  tokensBefore: number;
  tokensAfter: number;
  counts: Record<Fate, number>;
}

export interface BrokenLink {
  /** The entry or thread that points, the field that it points with, and what is not there. */
  from: string;
  field: "parentId" | "firstKeptEntryId" | "history_base";
  to: string;
}

/** What an index knows of a step without reading it, in a file that can be gigabytes. */
export interface Indexed {
  /** Of each message that a `mirror` step wrote, or that a `read-mirror` step read. */
  outlines?: Sized[];
  /** Of a `mirror` step: what it wrote are the items of Codex's thread, and not a transcript's messages. */
  ofThread?: boolean;
  /** Of a root: what the file's entries for it point at in vain. */
  breaks?: BrokenLink[];
  /** Of a root: what the model held at the end of a turn that it answered, or would hold after any other change. */
  held?: HeldItems;
  /** Of a root: the model calls that were paid for in it. */
  calls?: CallRecord[];
  /** Of a root: what the model held in one of those. */
  heldIn?(call: CallRecord): HeldItems | undefined;
  /** Of a compaction's root, where the file says. */
  trigger?: "manual" | "auto";
  /** Of a turn's root, where that is known without reading its prompt. */
  turnKind?: TurnKind;
  /** Of a command that started the context again: why, and how many messages it kept. */
  reset?: { reason?: string; kept: number };
  /** Of an engine in a gateway: the record of its calls has gaps, or ends before it was disposed of. */
  isIncomplete?: true;
  /** Of a compaction: the lists that calls were sent a part of, before it and after it. */
  histories?: { before: Sized[]; after?: Sized[] };
  /** The entries of `audit`, with nothing read. */
  fates?(): AuditEntry<Sized>[];
  /** What a compaction kept, where the file says so exactly. Each entry is read when it is asked for. */
  audit?(): AuditEntry[];
  /** Its totals from sizes in bytes, where the file is too large to tokenize. */
  estimate?(): AuditEstimate;
}

/** A span with its payloads, which are read on demand and must not be changed. */
export type Step<Kind extends SpanKind = SpanKind> = {
  [Each in Kind]: Span<Each> & {
    readonly input: SpanInput<Each>;
    /** Undefined for a step that failed or is still running. */
    readonly output: SpanOutput<Each> | undefined;
    readonly indexed?: Indexed;
  };
}[Kind];

/** Where a conversation comes from: a recording's spans, or those that another program's file implies. */
export interface ConversationSource {
  /** The steps that have no parent. One is replaced when anything under it changes, and so is the list. */
  roots(): readonly Step[];
  /** A root and what it caused, in the order in which they began. Frames come only when `kinds` asks for them. */
  stepsOf(root: Step, kinds?: readonly SpanKind[]): Step[];
  step(id: number): Step | undefined;
  has(need: Need): boolean;
  readonly around?: Surroundings;
  /** The same steps with their credentials, where those were not masked before they were stored. */
  readonly unmasked?: ConversationSource;
  /** Keeps costly results between launches, where the source is our own. */
  readonly kept?: { get(key: string): unknown; set(key: string, value: unknown): void };
}
