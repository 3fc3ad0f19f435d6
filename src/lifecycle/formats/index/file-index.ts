import type { CallRecord } from "../../domain/calls.ts";
import type { Usage } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Doubt } from "../../domain/held.ts";
import type { HistoryItem } from "../../domain/requests/items.ts";
import type { TurnSetup } from "../../domain/settings/setup.ts";
import type { Sized } from "../../domain/sized.ts";
import type { BrokenLink, Indexed } from "../../domain/source.ts";
import type { Span, SpanInput } from "../../domain/spans.ts";
import type { TurnKind } from "../../domain/turn/origin.ts";
import type { TurnStatus } from "../../domain/turn/outcome.ts";
import type { LineFile, LineRange } from "./line-file.ts";

// The index that every importer builds. It holds the shape of a conversation and none of its text.

/** What a file's data passes through. Whatever is shown is masked, as it is in a recording. */
export type Veil = <T extends object>(value: T) => T;

/** Reads the items of one file. */
export interface ItemSource {
  lines: Pick<LineFile, "bytesAt" | "imageBytesAt">;
  message(item: Item): AgentMessage;
  /** In a rollout, the item as Codex holds it. */
  threadItem?(item: Item): HistoryItem;
}

/** A message, or an item of a Codex thread. */
export interface Item extends LineRange, Sized {
  source: ItemSource;
  /** Its place in a line that holds a whole history. */
  part?: number;
  time: number;
  /** Of a prompt, where the scan could tell: what kind of turn it begins. */
  begins?: TurnKind;
}

/** The first `length` of `items`. Turns share one list, which only grows, until a compaction starts the next. */
export interface History {
  items: Item[];
  length: number;
}

export const historyNow = (items: Item[]): History => ({ items, length: items.length });

interface Happening {
  /** Epoch milliseconds. */
  startedAt: number;
  endedAt: number;
  /** What the model's context held when it began. */
  before: History;
  /** The line that it began with. */
  opening: Item;
  breaks?: BrokenLink[];
  /** All that was paid for from its start to that of the next. */
  calls?: CallRecord[];
  /** Of the transcript's account of the context, once it has happened. */
  doubt?: Doubt;
  /** In a session that is being watched, it has not ended yet. */
  isRunning?: boolean;
  /** What the recorder in the gateway saw of it. */
  recorded?: { steps: RecordedStep[]; setup: Partial<TurnSetup> };
}

/** A call as it was made, whose payloads are read on demand. */
export interface RecordedStep extends Pick<Span, "kind" | "startedAt" | "endedAt" | "error"> {
  input(): unknown;
  output(): unknown;
  known?: Indexed;
}

/** A call of the model, as the provider counted it or as Codex's trace has it. */
export interface ModelCall {
  startedAt: number;
  endedAt: number;
  usage?: Usage;
  /** Its size, where no more than that is known of its usage. */
  promptTokens?: number;
  error?: string;
  traced?(veil: Veil): SpanInput<"request">;
}

export interface Turn extends Happening {
  kind: "turn";
  prompt?: Item;
  items: Item[];
  requests: ModelCall[];
  status: TurnStatus;
  error?: string;
  provider?: string;
  model?: string;
  contextWindow?: number;
  threadId?: string;
  /** Codex's id for it, which OpenClaw notes in the replies that it mirrors. */
  turnId?: string;
  /** Those that Codex made by itself during the turn. */
  compactions: Compaction[];
  /** Where the context was replaced during the turn: the new one, and the first of `items` that followed. */
  resumed?: { with: History; from: number };
  /** In a thread, what every request begins with. */
  fixed?: Item[];
  /** In a session that is paired with its rollout, the same turn as Codex ran it. */
  onThread?: Turn;
}

export interface Compaction extends Happening {
  kind: "compaction";
  /** An `engine` that keeps its own state compacts neither of the others. */
  layer: "transcript" | "thread" | "engine";
  after: Item[];
  /** The list that began as a copy of `after`, and went on growing. */
  continuedIn?: Item[];
  /** Where that is known. */
  trigger?: Indexed["trigger"];
  /** It is known to have happened, but not what it kept. */
  isOpaque?: true;
  /** Null when the provider encrypted the summary. */
  describe(): { summary: string | null; tokensBefore?: number; tokensAfter?: number; details?: unknown };
  threadId?: string;
  /** Of a remote compaction's own request. */
  usage?: Usage;
}

/** Any other change to the context, such as a reset. */
export interface Change extends Happening {
  kind: "change";
  after: Item[];
  title: string;
  outcome: string;
  reset?: Indexed["reset"];
  /** A command that left the context as it was. `after` is then empty. */
  isCommand?: true;
}

export type Event = Turn | Compaction | Change;

export interface IndexedFile {
  events: Event[];
  /** In the whole file, those of abandoned branches included. */
  messageCount: number;
  /** Of what the model would get next. */
  contextMessageCount: number;
}

export function beginTurn(opening: Item, before: History): Turn {
  const { time } = opening;
  const timing = { startedAt: time, endedAt: time };
  return { kind: "turn", ...timing, before, opening, items: [], requests: [], status: "completed", compactions: [] };
}

/** Call it before items are added to a turn. `context` is what they will follow. */
export function resume(turn: Turn, context: History): void {
  if (context.items !== (turn.resumed?.with ?? turn.before).items)
    turn.resumed = { with: context, from: turn.items.length };
}

export function opaqueCompaction(layer: Compaction["layer"], opening: Item, before: History): Compaction {
  const timing = { startedAt: opening.time, endedAt: opening.time };
  return {
    kind: "compaction",
    layer,
    ...timing,
    before,
    opening,
    after: [],
    isOpaque: true,
    describe: () => ({ summary: null }),
  };
}

export const countOf = (value: unknown): number => (typeof value === "number" && value > 0 ? value : 0);

/** Whether a turn has its last reply, and not one that waits for a tool. */
export function isAnswered({ items }: Turn): boolean {
  const last = items.findLast(({ role }) => role !== "custom");
  return last?.role === "assistant" && !last.calls?.length;
}
