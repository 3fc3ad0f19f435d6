import { LRUCache } from "lru-cache";
import type { AuditEntry } from "../../domain/audit.ts";
import type { Outline } from "../../domain/engine/messages.ts";
import type { AuditEstimate, FileIndex, Recording, SpanFilter } from "../../domain/source.ts";
import type { Span, SpanInput, SpanKind, SpanOutput } from "../../domain/spans.ts";
import type { PinAtTurn } from "../../domain/views/pin.ts";
import { MEGABYTE } from "../../support/bytes.ts";
import type { Event, IndexedFile } from "../index/file-index.ts";
import { prefilterFor } from "../index/prefilter.ts";
import { estimateAudit, lazyAudit } from "./audit.ts";
import { INNER_KINDS, rootStepOf, STEP_KINDS, stepsOf, type Step } from "./steps.ts";
import { trailOf } from "./trail.ts";

/** A span's id says where it is: its event, then its kind of step, then which one of that kind. */
const IDS_PER_KIND = 2 ** 23;
const IDS_PER_EVENT = 8 * IDS_PER_KIND;
/** The tokenizer does about this much in a second. */
const MAX_COUNTED_BYTES = 4 * MEGABYTE;
const REMEMBERED_TRAILS = 16;
const ROOT_KINDS = { turn: "turn", compaction: "compaction", change: "command" } as const;
const COMPACTION_KINDS: SpanKind[] = ["compaction", "compact", "native-compaction"];

const compacts = (event: Event): boolean =>
  event.kind === "turn" ? event.compactions.length > 0 : event.kind === "compaction";
const eventIndexOf = (spanId: number): number => Math.floor(spanId / IDS_PER_EVENT) - 1;
const firstIdOf = (rootId: number, kind: SpanKind): number => rootId + 1 + STEP_KINDS.indexOf(kind) * IDS_PER_KIND;

/** Another program's file, as the spans that it implies. They are made from the index when they are asked for. */
export class FileSource implements Recording, FileIndex {
  readonly index: FileIndex = this;
  readonly isLarge: boolean;
  readonly #events: Event[];
  readonly #roots: Span[];
  readonly #turns: Span[];
  /** The roots that are a compaction or hold one. */
  readonly #compacting: Span[];
  readonly #trails = new LRUCache<string, PinAtTurn[]>({
    max: REMEMBERED_TRAILS,
    memoMethod: (text) => trailOf(this.#events, text),
  });

  constructor({ events }: IndexedFile, bytes: number) {
    this.isLarge = bytes > MAX_COUNTED_BYTES;
    this.#events = events;
    let turns = 0;
    this.#roots = events.map(({ kind, startedAt, endedAt }, index) => {
      const id = (index + 1) * IDS_PER_EVENT;
      const turn = kind === "turn" ? ++turns : null;
      return {
        id,
        rootId: id,
        parentId: null,
        turn,
        kind: ROOT_KINDS[kind],
        background: false,
        startedAt,
        endedAt,
        error: null,
      };
    });
    this.#turns = this.#roots.filter(({ turn }) => turn !== null);
    this.#compacting = this.#roots.filter((_root, index) => compacts(events[index] as Event));
  }

  spans<Kind extends SpanKind = SpanKind>(filter: SpanFilter<Kind>): Span<Kind>[] {
    const { kinds, exceptKind, id, rootId, parentId, turn, failed } = filter;
    if (failed) return [];
    const isWanted = (kind: SpanKind): boolean => kind !== exceptKind && (kinds?.includes(kind as Kind) ?? true);
    const matches = (span: Span): boolean =>
      (id ?? span.id) === span.id &&
      (rootId ?? span.rootId) === span.rootId &&
      (turn ?? span.turn) === span.turn &&
      (parentId === undefined || parentId === span.parentId);

    const stepKinds = parentId === null ? [] : STEP_KINDS.filter(isWanted);
    const wanted = [...Object.values(ROOT_KINDS).filter(isWanted), ...stepKinds];
    if (wanted.length === 0) return [];
    const all = wanted.every((kind) => COMPACTION_KINDS.includes(kind)) ? this.#compacting : this.#roots;
    const found: Span[] = [];
    for (const root of this.#rootNamedBy(filter) ?? all) {
      if (isWanted(root.kind) && matches(root)) found.push(root);
      for (const kind of stepKinds) for (const span of this.#children(root, kind)) if (matches(span)) found.push(span);
    }
    return found as Span<Kind>[];
  }

  input<Kind extends SpanKind>({ id }: Span<Kind>): SpanInput<Kind> {
    return this.#step(id)?.input() as SpanInput<Kind>;
  }

  output<Kind extends SpanKind>(span: Span<Kind> | undefined): SpanOutput<Kind> | undefined {
    return span && (this.#step(span.id)?.output() as SpanOutput<Kind> | undefined);
  }

  last<Kind extends SpanKind>(kind: Kind, rootId: number): Span<Kind> | undefined {
    const root = this.#roots[eventIndexOf(rootId)];
    return (root && (root.kind === kind ? root : this.#children(root, kind).at(-1))) as Span<Kind> | undefined;
  }

  audit(spanId: number): AuditEntry[] | undefined {
    const compaction = this.#step(spanId)?.compaction;
    return compaction && lazyAudit(compaction);
  }

  estimateAudit(spanId: number): AuditEstimate | undefined {
    const compaction = this.isLarge ? this.#step(spanId)?.compaction : undefined;
    return compaction && estimateAudit(compaction);
  }

  outlines(rootId: number): Outline[] {
    const event = this.#events[eventIndexOf(rootId)];
    return event?.kind === "turn" ? event.items : [];
  }

  mayHold(rootId: number, text: string): boolean {
    const event = this.#events[eventIndexOf(rootId)];
    return event?.kind === "turn" && event.items.some(prefilterFor(text));
  }

  trail(text: string): PinAtTurn[] {
    return this.#trails.memo(text);
  }

  /** The events from the one that a span belongs to. */
  eventsFrom(spanId: number): Event[] {
    return this.#events.slice(Math.max(0, Math.ceil(spanId / IDS_PER_EVENT) - 1));
  }

  #rootNamedBy({ id, rootId, parentId, turn }: SpanFilter<SpanKind>): Span[] | undefined {
    const within = id ?? rootId ?? parentId ?? undefined;
    if (within === undefined && turn === undefined) return undefined;
    const root = within === undefined ? this.#turns[Number(turn) - 1] : this.#roots[eventIndexOf(within)];
    return root ? [root] : [];
  }

  #children({ id: rootId, turn }: Span, kind: SpanKind): Span[] {
    const event = this.#events[eventIndexOf(rootId)];
    const steps = event ? stepsOf(event, kind) : [];
    if (steps.length === 0) return [];
    const parentId = turn !== null && INNER_KINDS.includes(kind) ? firstIdOf(rootId, "model-turn") : rootId;
    const firstId = firstIdOf(rootId, kind);
    return steps.map(({ startedAt, endedAt }, index) => ({
      id: firstId + index,
      rootId,
      parentId,
      turn,
      kind,
      background: false,
      startedAt,
      endedAt,
      error: null,
    }));
  }

  #step(spanId: number): Omit<Step, "kind"> | undefined {
    const event = this.#events[eventIndexOf(spanId)];
    const within = (spanId % IDS_PER_EVENT) - 1;
    if (!event || within < 0) return event && rootStepOf(event);
    const kind = STEP_KINDS[Math.floor(within / IDS_PER_KIND)];
    return kind && stepsOf(event, kind)[within % IDS_PER_KIND];
  }
}
