import type { Surroundings } from "../../domain/gateway.ts";
import type { ConversationSource, Indexed, Need, Step } from "../../domain/source.ts";
import type { Span, SpanKind } from "../../domain/spans.ts";
import { MEGABYTE } from "../../support/bytes.ts";
import { derived, derivedByKey } from "../../support/derived.ts";
import { sharedLength } from "../../support/growing-lists.ts";
import { masked } from "../../support/secrets.ts";
import type { Compaction, Event, IndexedFile, RecordedStep, Veil } from "../index/file-index.ts";
import { AS_WRITTEN } from "../index/reading.ts";
import { estimateAudit, fatesOf, isEstimateEnough, lazyAudit } from "./audit.ts";
import { rootStepOf } from "./roots.ts";
import { impliedStepsOf, INNER_KINDS, STEP_KINDS, type ImpliedStep } from "./steps.ts";

/** A span's id says where it is: its event, then its kind of step, then which one of that kind. */
const IDS_PER_KIND = 2 ** 23;
const IDS_PER_EVENT = 8 * IDS_PER_KIND;
/** The tokenizer does about this much in a second. */
const MAX_COUNTED_BYTES = 4 * MEGABYTE;

const eventIndexOf = (spanId: number): number => Math.floor(spanId / IDS_PER_EVENT) - 1;
/** Recorded steps come after all kinds that a file implies, in the order in which they were taken. */
const FIRST_RECORDED = 1 + STEP_KINDS.length * IDS_PER_KIND;
const firstIdOf = (rootId: number, kind: SpanKind): number => rootId + 1 + STEP_KINDS.indexOf(kind) * IDS_PER_KIND;

interface Reading {
  veil: Veil;
  /** Whether a compaction's tokens are estimated from sizes, and not counted. */
  estimates(compaction: Compaction): boolean;
}

class FileStep implements Span {
  readonly id: number;
  readonly rootId: number;
  readonly parentId: number | null;
  readonly turn: number | null;
  readonly kind: SpanKind;
  readonly background = false;
  readonly startedAt: number;
  readonly endedAt: number | null;
  readonly error: Span["error"];
  readonly #implied: Omit<ImpliedStep, "kind">;
  readonly #reading: Reading;

  constructor(
    place: Pick<Span, "id" | "rootId" | "parentId" | "turn" | "kind">,
    implied: Omit<ImpliedStep, "kind">,
    reading: Reading,
  ) {
    this.id = place.id;
    this.rootId = place.rootId;
    this.parentId = place.parentId;
    this.turn = place.turn;
    this.kind = place.kind;
    this.startedAt = implied.startedAt;
    this.endedAt = implied.endedAt;
    this.error = implied.error ?? null;
    this.#implied = implied;
    this.#reading = reading;
  }

  get input(): unknown {
    return this.#implied.input();
  }

  get output(): unknown {
    return this.#implied.output();
  }

  get indexed(): Indexed {
    const { compaction, known = {} } = this.#implied;
    if (!compaction) return known;
    return {
      histories: { before: compaction.before.items, after: compaction.continuedIn },
      fates: () => fatesOf(compaction),
      audit: () => lazyAudit(fatesOf(compaction), this.#reading.veil),
      estimate: this.#reading.estimates(compaction) ? () => estimateAudit(compaction) : undefined,
    };
  }
}

/** Changes whenever anything that an event's steps show does. */
function stampOf(event: Event): string {
  const { kind, opening, startedAt, endedAt, isRunning, recorded, breaks, doubt } = event;
  const ofTurn = event.kind === "turn" && [
    [event.items.at(-1)?.start, event.status, event.onThread?.items.length, event.contextWindow],
    event.requests.map(({ traced }) => (traced ? 1 : 0)),
    event.compactions.map(({ isOpaque }) => (isOpaque ? 1 : 0)),
  ];
  const calls = recorded?.steps.map((step) => [step.endedAt, step.known]);
  return JSON.stringify([
    kind,
    opening.start,
    startedAt,
    endedAt,
    isRunning,
    breaks?.length,
    event.calls?.map((call) => call.kind),
    doubt,
    "trigger" in event,
    ofTurn,
    calls,
  ]);
}

/** Once for each revision, since rules ask at every turn. */
const holds = derivedByKey((_roots: Step[], need: Need, events: Event[]): boolean => {
  if (need === "usage")
    return events.some(
      (event) => event.kind === "turn" && event.requests.some((each) => each.usage ?? each.promptTokens),
    );
  if (need === "request")
    return events.some((event) => event.kind === "turn" && event.requests.some(({ traced }) => traced));
  if (need === "assembly") return events.some(({ recorded }) => recorded?.steps.some(({ kind }) => kind !== "hook"));
  return (
    need === "thread" &&
    events.some((event) => event.opening.source.threadItem ?? (event.kind === "turn" && event.onThread))
  );
});

/** Another program's file, as the steps that it implies. They are made from the index when they are asked for. */
export class FileSource implements ConversationSource {
  readonly isLarge: boolean;
  readonly around?: Surroundings;
  readonly #bytes: number;
  readonly #reading: Reading;
  readonly #recorded = derived((root: Step) => this.#recordedUnder(root));
  #events: Event[];
  #roots: Step[];
  #stamps: string[] = [];
  #unmasked?: FileSource;

  static isLarge(bytes: number): boolean {
    return bytes > MAX_COUNTED_BYTES;
  }

  /** With `onlyToJudge`, tokens are counted only where a finding may depend on them. */
  constructor(
    { events, around }: Pick<IndexedFile, "events"> & { around?: Surroundings },
    bytes: number,
    { onlyToJudge = false, veil = masked as Veil } = {},
  ) {
    this.isLarge = FileSource.isLarge(bytes);
    this.around = around;
    this.#bytes = bytes;
    this.#reading = { veil, estimates: (compaction) => this.isLarge || (onlyToJudge && isEstimateEnough(compaction)) };
    this.#events = events;
    this.#roots = this.#rootsAfter([]);
  }

  /** The entries before the first that has changed stay the objects that they are, and so keep what was derived from them. */
  update(events: Event[]): void {
    const stamps = events.map(stampOf);
    const kept = sharedLength(stamps, this.#stamps);
    if (kept === stamps.length && kept === this.#roots.length) return;
    [this.#events, this.#stamps] = [events, stamps];
    this.#roots = this.#rootsAfter(this.#roots.slice(0, kept));
    this.#unmasked?.update(events);
  }

  get unmasked(): FileSource {
    if (this.#reading.veil === AS_WRITTEN) return this;
    return (this.#unmasked ??= new FileSource({ events: this.#events, around: this.around }, this.#bytes, {
      onlyToJudge: true,
      veil: AS_WRITTEN,
    }));
  }

  roots(): readonly Step[] {
    return this.#roots;
  }

  stepsOf(root: Step, wanted?: readonly SpanKind[]): Step[] {
    const kinds = wanted ?? [root.kind, ...STEP_KINDS];
    const event = this.#events[eventIndexOf(root.id)];
    const { id: rootId, turn } = root;
    const steps: Step[] = kinds.includes(root.kind) ? [root] : [];
    for (const kind of STEP_KINDS) {
      if (!event || !kinds.includes(kind)) continue;
      const parentId = turn !== null && INNER_KINDS.includes(kind) ? firstIdOf(rootId, "model-turn") : rootId;
      for (const [index, implied] of impliedStepsOf(event, kind, this.#reading.veil).entries()) {
        const id = firstIdOf(rootId, kind) + index;
        steps.push(new FileStep({ id, rootId, parentId, turn, kind }, implied, this.#reading) as Step);
      }
    }
    if (!event?.recorded) return steps;
    const recorded = this.#recorded(root).filter(({ kind }) => !wanted || wanted.includes(kind));
    const beginning = (step: Step): number => (step === root ? 0 : step.startedAt);
    return [...steps, ...recorded].toSorted((a, b) => beginning(a) - beginning(b));
  }

  step(id: number): Step | undefined {
    const root = this.#roots[eventIndexOf(id)];
    if (root && id - root.id >= FIRST_RECORDED) return this.stepsOf(root).find((step) => step.id === id);
    const kind = STEP_KINDS[Math.floor(((id % IDS_PER_EVENT) - 1) / IDS_PER_KIND)];
    return root && kind ? this.stepsOf(root, [kind]).find((step) => step.id === id) : root;
  }

  has(need: Need): boolean {
    return holds(this.#roots, need, this.#events);
  }

  /** The events from the one that a span belongs to. */
  eventsFrom(spanId: number): Event[] {
    return this.#events.slice(Math.max(0, Math.ceil(spanId / IDS_PER_EVENT) - 1));
  }

  #rootsAfter(kept: Step[]): Step[] {
    let turns = 0;
    return this.#events.map((event, index) => {
      const [id, turn] = [(index + 1) * IDS_PER_EVENT, event.kind === "turn" ? ++turns : null];
      if (index < kept.length) return kept[index] as Step;
      const implied = rootStepOf(event, this.#reading.veil);
      return new FileStep({ id, rootId: id, parentId: null, turn, kind: implied.kind }, implied, this.#reading) as Step;
    });
  }

  #recordedUnder(root: Step): Step[] {
    const event = this.#events[eventIndexOf(root.id)] as Event;
    const { id: rootId, turn } = root;
    const stepOf = (call: RecordedStep, index: number): Step => {
      const place = { id: rootId + FIRST_RECORDED + index, rootId, parentId: rootId, turn, kind: call.kind };
      // What a `compact` wrote into the transcript is known exactly.
      const isWritten = call.kind === "compact" && event.kind === "compaction" && event.layer === "transcript";
      return new FileStep(
        place,
        { ...call, ...(isWritten && { compaction: event }) } as ImpliedStep,
        this.#reading,
      ) as Step;
    };
    return event.recorded?.steps.map(stepOf) ?? [];
  }
}
