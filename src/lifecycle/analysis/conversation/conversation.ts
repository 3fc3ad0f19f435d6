import type { AssembleResult, ContextEngineInfo } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Projection } from "../../domain/projection/plan.ts";
import type { ConversationSource, Need, Step } from "../../domain/source.ts";
import type { SpanKind, SpanOutput } from "../../domain/spans.ts";
import { derived, derivedByKey } from "../../support/derived.ts";
import { bodyOf } from "./steps.ts";

/** One revision of a session, whatever its source. Every view and every rule reads only this. */
export class Conversation {
  readonly source: ConversationSource;
  readonly entries: readonly Entry[];
  readonly turns: readonly Turn[];
  readonly #byId: Map<number, Entry>;

  constructor(source: ConversationSource, entries: Entry[]) {
    this.source = source;
    this.entries = entries;
    this.turns = this.ofKind("turn");
    this.#byId = new Map(entries.map((entry) => [entry.id, entry]));
  }

  /** For finding a text, which may be a credential. Whatever is shown of it must be masked first. */
  get unmasked(): Conversation {
    return this.source.unmasked ? conversationOf(this.source.unmasked) : this;
  }

  has(need: Need): boolean {
    if (need !== "request" || !this.source.has(need)) return this.source.has(need);
    // A recording can lack them too: on a remote app-server, or where it has only their parts.
    const isCaptured = ({ requests }: Turn): boolean => requests.some(bodyOf);
    return this.turns.findLast(isCaptured) !== undefined || this.turns.every(({ requests }) => requests.length === 0);
  }

  ofKind<Kind extends SpanKind>(kind: Kind): Entry<Kind>[] {
    return this.entries.filter((entry) => entry.is(kind));
  }

  entry(id: number): Entry | undefined {
    return this.#byId.get(id);
  }

  /** Turns are numbered from 1, with no gaps. */
  turn(number: number): Turn | undefined {
    return this.turns[number - 1];
  }

  /** A step of one of `kinds`, or of any, with the entry that it is in. */
  find<Kind extends SpanKind = SpanKind>(id: number, ...kinds: Kind[]): { entry: Entry; step: Step<Kind> } | undefined {
    const found = this.source.step(id);
    const entry = found && this.entry(found.rootId);
    if (!entry || (kinds.length > 0 && !kinds.includes(found.kind as Kind))) return undefined;
    // The entry's own copy is the one that answers are kept for.
    const step = entry.steps(found.kind).find((each) => each.id === id) ?? found;
    return { entry, step: step as Step<Kind> };
  }

  /** Over all entries. */
  steps<Kind extends SpanKind>(kind: Kind): Step<Kind>[] {
    return stepsOfKind(this, kind) as Step<Kind>[];
  }
}

/** One thing that happened, such as a turn, a compaction or a command, with the steps that it caused. */
export class Entry<Kind extends SpanKind = SpanKind> {
  readonly root: Step<Kind>;
  readonly #source: ConversationSource;
  readonly #newest: () => Conversation;

  constructor(root: Step<Kind>, source: ConversationSource, newest: () => Conversation) {
    this.root = root;
    this.#source = source;
    this.#newest = newest;
  }

  /** An entry outlives the revision that it first appeared in, so this is the newest. */
  get conversation(): Conversation {
    return this.#newest();
  }

  get turnBefore(): Turn | undefined {
    return this.conversation.turn((this.root.turn ?? 0) - 1);
  }

  get id(): number {
    return this.root.id;
  }

  get isRunning(): boolean {
    return this.root.endedAt === null;
  }

  is<Wanted extends SpanKind>(kind: Wanted): this is Entry<Wanted> {
    return (this.root.kind as SpanKind) === kind;
  }

  /** With no kind named, all but the protocol's frames. */
  steps<Wanted extends SpanKind = SpanKind>(...kinds: Wanted[]): Step<Wanted>[] {
    return this.#source.stepsOf(this.root as Step, kinds.length > 0 ? kinds : undefined) as Step<Wanted>[];
  }

  last<Wanted extends SpanKind>(kind: Wanted): Step<Wanted> | undefined {
    return this.steps(kind).at(-1);
  }

  under<Wanted extends SpanKind = SpanKind>(parent: { id: number }, ...kinds: Wanted[]): Step<Wanted>[] {
    return this.steps(...kinds).filter(({ parentId }) => parentId === parent.id);
  }

  /** As it described itself. Undefined where no engine ran, as in another program's file. */
  get engine(): ContextEngineInfo | undefined {
    return this.last("engine")?.output?.info;
  }

  /** The transcript as it was read beforehand. */
  get history(): AgentMessage[] {
    return this.last("read-mirror")?.output?.messages ?? [];
  }

  /** What was projected: the engine's assembly, or the user's edit of it. */
  get assembly(): AssembleResult | undefined {
    return this.last("edit")?.output ?? this.last("assemble")?.output;
  }

  get projection(): Projection | undefined {
    return this.last("project")?.output;
  }

  get prepared(): SpanOutput<"before_prompt_build"> | undefined {
    return this.last("before_prompt_build")?.output;
  }

  /** The requests of the conversation itself, without a compaction's, a sub-agent's or an engine's own. */
  get requests(): Step<"request">[] {
    return this.steps("request").filter(({ input }) => input.purpose === "turn");
  }

  /** What it added to the transcript. */
  get said(): AgentMessage[] {
    return this.last("mirror")?.input.messages ?? [];
  }
}

export type Turn = Entry<"turn">;

export const numberOf = ({ root }: Turn): number => root.turn ?? 0;

export const threadIdOf = (turn: Turn | undefined): string | undefined => turn?.root.output?.threadId;

const stepsOfKind = derivedByKey(({ entries }: Conversation, kind: SpanKind): Step[] =>
  entries.flatMap((entry) => entry.steps(kind)).toSorted((a, b) => a.id - b.id),
);

const readerOf = derived((source: ConversationSource): (() => Conversation) => {
  const newest = (): Conversation => revisionOf(source.roots());
  const entryAt = derived((root: Step) => new Entry<SpanKind>(root, source, newest));
  const revisionOf = derived((roots: readonly Step[]) => new Conversation(source, roots.map(entryAt)));
  return newest;
});

/** The same object for as long as nothing changes, and with the same entries wherever nothing has. */
export const conversationOf = (source: ConversationSource): Conversation => readerOf(source)();
