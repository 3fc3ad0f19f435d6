import type { ConversationSource, Need, Step } from "../../src/lifecycle/domain/source.ts";
import type { SpanKind } from "../../src/lifecycle/domain/spans.ts";

/** A step before it has an id or a time. */
export interface Draft {
  kind: SpanKind;
  input?: object;
  output?: unknown;
  /** It failed, and so has no output. */
  error?: string | { name: string; message: string; source?: object };
  /** Its own time, without that of its children. */
  ms?: number;
  background?: boolean;
  children?: Drafts;
}
/** What is falsy is left out. */
export type Drafts = (Draft | false | undefined)[];

/** Steps in memory, numbered and timed as a recording's are. */
export class MemorySource implements ConversationSource {
  readonly #steps: Step[] = [];
  readonly #lacks: Need[];
  #roots: Step[] = [];
  #now = Date.UTC(2026, 2, 1);

  constructor(lacks: Need[] = []) {
    this.#lacks = lacks;
  }

  /** Adds an entry, with all that it caused. */
  add(root: Draft, turn: number | null = null) {
    this.#roots = [...this.#roots, this.#place(root, turn)];
  }

  roots() {
    return this.#roots;
  }

  stepsOf(root: Step, kinds?: readonly SpanKind[]) {
    return this.#steps.filter(({ rootId, kind }) => rootId === root.id && (kinds?.includes(kind) ?? true));
  }

  step(id: number) {
    return this.#steps[id - 1];
  }

  has(need: Need) {
    return !this.#lacks.includes(need);
  }

  #place(draft: Draft, turn: number | null, parent?: Step): Step {
    const { kind, input = {}, output, error, ms = 1, background = false, children = [] } = draft;
    const id = this.#steps.length + 1;
    const step = {
      id,
      parentId: parent?.id ?? null,
      rootId: parent?.rootId ?? id,
      turn,
      kind,
      background,
      startedAt: this.#now,
      input,
      output: error ? undefined : output,
      error: typeof error === "string" ? { name: "Error", message: error } : (error ?? null),
    } as Step;
    this.#steps.push(step);
    this.#now += ms;
    for (const child of children) if (child) this.#place(child, turn, step);
    return Object.assign(step, { endedAt: this.#now });
  }
}
