import type { Span, SpanInput, SpanKind, SpanOutput } from "./spans.ts";

export interface SpanFilter<Kind extends SpanKind> {
  kinds?: readonly Kind[];
  exceptKind?: SpanKind;
  id?: number;
  rootId?: number;
  parentId?: number | null;
  turn?: number;
  failed?: true;
}

/** What every view reads: a session's stored spans, or those that another program's file implies. */
export interface Recording {
  /** In the order in which they began. */
  spans<Kind extends SpanKind = SpanKind>(filter: SpanFilter<Kind>): Span<Kind>[];
  input<Kind extends SpanKind>(span: Span<Kind>): SpanInput<Kind>;
  /** Undefined for a span that failed or is still running. */
  output<Kind extends SpanKind>(span: Span<Kind> | undefined): SpanOutput<Kind> | undefined;
  /** The last span of a kind among those that a turn or compaction caused. */
  last<Kind extends SpanKind>(kind: Kind, rootId: number): Span<Kind> | undefined;
}
