import type { AuditEntry, Fate } from "./audit.ts";
import type { Outline } from "./engine/messages.ts";
import type { Span, SpanInput, SpanKind, SpanOutput } from "./spans.ts";
import type { PinAtTurn } from "./views/pin.ts";

export interface SpanFilter<Kind extends SpanKind> {
  kinds?: readonly Kind[];
  exceptKind?: SpanKind;
  id?: number;
  rootId?: number;
  parentId?: number | null;
  turn?: number;
  failed?: true;
}

export interface AuditEstimate {
  tokensBefore: number;
  tokensAfter: number;
  counts: Record<Fate, number>;
}

/** What an imported file's index answers without reading the file, which can be gigabytes. */
export interface FileIndex {
  /** A compaction's audit, each entry of which is read when it is asked for. */
  audit(spanId: number): AuditEntry[] | undefined;
  /** Its totals, from sizes in bytes. Undefined unless the file is too large to tokenize. */
  estimateAudit(spanId: number): AuditEstimate | undefined;
  /** Of each of a turn's messages. */
  outlines(rootId: number): Outline[];
  /** False if no message of the turn can hold the text, which its raw bytes show without parsing. */
  mayHold(rootId: number, text: string): boolean;
  /** Whether the context still held a text at the end of each turn. This reads the file once for each text. */
  trail(text: string): PinAtTurn[];
}

/** What every view reads: a session's stored spans, or those that another program's file implies. */
export interface Recording {
  /** Present when this is another program's file. Its lists of messages are then read on demand. */
  readonly index?: FileIndex;
  /** Keeps a costly result between launches, where the recording is our own. */
  keep?<T>(key: string, compute: () => T): T;
  /** In the order in which they began. */
  spans<Kind extends SpanKind = SpanKind>(filter: SpanFilter<Kind>): Span<Kind>[];
  input<Kind extends SpanKind>(span: Span<Kind>): SpanInput<Kind>;
  /** Undefined for a span that failed or is still running. */
  output<Kind extends SpanKind>(span: Span<Kind> | undefined): SpanOutput<Kind> | undefined;
  /** The last span of a kind among those that a turn or compaction caused. */
  last<Kind extends SpanKind>(kind: Kind, rootId: number): Span<Kind> | undefined;
}
