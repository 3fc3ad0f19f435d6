import type { ConversationSource, Indexed, Need, Step } from "../../domain/source.ts";
import type { Span, SpanKind } from "../../domain/spans.ts";
import type { PinAtTurn } from "../../domain/views/pin.ts";
import { MEGABYTE } from "../../support/bytes.ts";
import type { Compaction, Event, IndexedFile } from "../index/file-index.ts";
import { estimateAudit, fatesOf, isEstimateEnough, lazyAudit } from "./audit.ts";
import { impliedStepsOf, INNER_KINDS, rootStepOf, STEP_KINDS, type ImpliedStep } from "./steps.ts";
import { trailOf } from "./trail.ts";

/** A span's id says where it is: its event, then its kind of step, then which one of that kind. */
const IDS_PER_KIND = 2 ** 23;
const IDS_PER_EVENT = 8 * IDS_PER_KIND;
/** The tokenizer does about this much in a second. */
const MAX_COUNTED_BYTES = 4 * MEGABYTE;

const eventIndexOf = (spanId: number): number => Math.floor(spanId / IDS_PER_EVENT) - 1;
const firstIdOf = (rootId: number, kind: SpanKind): number => rootId + 1 + STEP_KINDS.indexOf(kind) * IDS_PER_KIND;

/** Whether a compaction's tokens are estimated from sizes, and not counted. */
type Estimates = (compaction: Compaction) => boolean;

class FileStep implements Span {
  readonly id: number;
  readonly rootId: number;
  readonly parentId: number | null;
  readonly turn: number | null;
  readonly kind: SpanKind;
  readonly background = false;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly error = null;
  readonly #implied: Omit<ImpliedStep, "kind">;
  readonly #estimates: Estimates;

  constructor(
    place: Pick<Span, "id" | "rootId" | "parentId" | "turn" | "kind">,
    implied: Omit<ImpliedStep, "kind">,
    estimates: Estimates,
  ) {
    this.id = place.id;
    this.rootId = place.rootId;
    this.parentId = place.parentId;
    this.turn = place.turn;
    this.kind = place.kind;
    this.startedAt = implied.startedAt;
    this.endedAt = implied.endedAt;
    this.#implied = implied;
    this.#estimates = estimates;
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
    let fates: ReturnType<typeof fatesOf> | undefined;
    return {
      fates: () => (fates ??= fatesOf(compaction)),
      audit: () => lazyAudit((fates ??= fatesOf(compaction))),
      estimate: this.#estimates(compaction) ? () => estimateAudit(compaction) : undefined,
    };
  }
}

/** Another program's file, as the steps that it implies. They are made from the index when they are asked for. */
export class FileSource implements ConversationSource {
  readonly isLarge: boolean;
  readonly #estimates: Estimates;
  readonly #events: Event[];
  readonly #roots: Step[];

  /** With `onlyToJudge`, tokens are counted only where a finding may depend on them. */
  constructor({ events }: IndexedFile, bytes: number, { onlyToJudge = false } = {}) {
    this.isLarge = bytes > MAX_COUNTED_BYTES;
    this.#estimates = (compaction) => this.isLarge || (onlyToJudge && isEstimateEnough(compaction));
    this.#events = events;
    let turns = 0;
    this.#roots = events.map((event, index) => {
      const [id, implied] = [(index + 1) * IDS_PER_EVENT, rootStepOf(event)];
      const turn = event.kind === "turn" ? ++turns : null;
      return new FileStep(
        { id, rootId: id, parentId: null, turn, kind: implied.kind },
        implied,
        this.#estimates,
      ) as Step;
    });
  }

  roots(): readonly Step[] {
    return this.#roots;
  }

  stepsOf(root: Step, kinds: readonly SpanKind[] = [root.kind, ...STEP_KINDS]): Step[] {
    const event = this.#events[eventIndexOf(root.id)];
    const { id: rootId, turn } = root;
    const steps: Step[] = kinds.includes(root.kind) ? [root] : [];
    for (const kind of STEP_KINDS) {
      if (!event || !kinds.includes(kind)) continue;
      const parentId = turn !== null && INNER_KINDS.includes(kind) ? firstIdOf(rootId, "model-turn") : rootId;
      for (const [index, implied] of impliedStepsOf(event, kind).entries()) {
        const id = firstIdOf(rootId, kind) + index;
        steps.push(new FileStep({ id, rootId, parentId, turn, kind }, implied, this.#estimates) as Step);
      }
    }
    return steps;
  }

  step(id: number): Step | undefined {
    const root = this.#roots[eventIndexOf(id)];
    const kind = STEP_KINDS[Math.floor(((id % IDS_PER_EVENT) - 1) / IDS_PER_KIND)];
    return root && kind ? this.stepsOf(root, [kind]).find((step) => step.id === id) : root;
  }

  has(need: Need): boolean {
    if (need === "usage") return this.#events.some((event) => event.kind === "turn" && event.requests.length > 0);
    return (
      need === "thread" &&
      this.#events.some((event) => event.opening.source.threadItem ?? (event.kind === "turn" && event.sent))
    );
  }

  /** This reads the file once for each text. */
  inferTrail(text: string): PinAtTurn[] {
    return trailOf(this.#events, text);
  }

  /** The events from the one that a span belongs to. */
  eventsFrom(spanId: number): Event[] {
    return this.#events.slice(Math.max(0, Math.ceil(spanId / IDS_PER_EVENT) - 1));
  }
}
