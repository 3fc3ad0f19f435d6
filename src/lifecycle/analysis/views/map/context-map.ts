import type { ViewLink } from "../../../domain/views/link.ts";
import { derived } from "../../../support/derived.ts";
import { compactionsOf } from "../../compactions/compactions.ts";
import { ACTORS } from "../../compactions/layers.ts";
import { numberOf, threadIdOf, type Conversation, type Turn } from "../../conversation/conversation.ts";
import { columnOf, type Detail, type MapColumn } from "./columns.ts";

/** Of a longer range, only every second, fourth or eighth turn is drawn, and so on. */
const MAX_COLUMNS = 96;
/** Of each kind. More than that are counted into their neighbours. */
const MAX_MARKS = 60;

/** Something that happened between two columns. */
export interface MapMark {
  kind: "engine" | "codex" | "thread";
  /** The number of the turn on its left. */
  after: number;
  label: string;
  place: ViewLink;
  /** How many it stands for. */
  count: number;
}

export interface ContextMap {
  /** In the whole conversation. */
  turns: number;
  /** One turn in this many is among `columns`, besides those next to a compaction. */
  stride: number;
  columns: MapColumn[];
  marks: MapMark[];
}

const threadOf = derived((turn: Turn) => threadIdOf(turn));

function threadMarks(turns: readonly Turn[]): MapMark[] {
  let before: string | undefined;
  return turns.flatMap((turn): MapMark[] => {
    const [previous, thread] = [before, threadOf(turn)];
    before = thread ?? before;
    if (!previous || !thread || previous === thread) return [];
    const step = turn.last("thread");
    const label = [`A new thread in turn ${numberOf(turn)}`, step?.output?.reason].filter(Boolean).join(": ");
    const place = { rootId: turn.id, spanId: step?.id, view: "step" } as const;
    return [{ kind: "thread", after: numberOf(turn) - 1, label, place, count: 1 }];
  });
}

function compactionMarks(conversation: Conversation): MapMark[] {
  return compactionsOf(conversation).flatMap(({ rootId, trigger, turn, layers }) =>
    layers
      .filter(({ ok, compacted }) => ok && compacted)
      .map(({ layer, spanId }): MapMark => ({
        kind: layer === "codex" ? "codex" : "engine",
        after: trigger === "auto" ? turn - 1 : turn,
        label: `${ACTORS[layer]} compacted ${trigger === "auto" ? "in" : "after"} turn ${turn}`,
        place: { rootId, spanId, view: "compaction" },
        count: 1,
      })),
  );
}

function thinned(marks: MapMark[], span: number): MapMark[] {
  const near = Map.groupBy(marks, ({ kind, after }) => `${kind} ${Math.floor(after / Math.ceil(span / MAX_MARKS))}`);
  return [...near.values()].flatMap((group) => group.slice(0, 1).map((mark) => ({ ...mark, count: group.length })));
}

/** What the model held over a range of turns, by default all. Its size does not depend on that of the conversation. */
export function contextMap(
  conversation: Conversation,
  { from = 1, to = Infinity, traced }: { from?: number; to?: number; traced?: string },
): ContextMap {
  const turns = conversation.turns.slice(from - 1, to);
  const last = from + turns.length - 1;
  const isInRange = ({ after }: MapMark): boolean => after >= from - 1 && after <= last;
  const compactions = thinned(compactionMarks(conversation).filter(isInRange), turns.length);
  const threads = thinned(threadMarks(conversation.turns.slice(Math.max(0, from - 2), to)), turns.length);

  // A power of two draws the same turns again when the range moves or grows, and those are known by then.
  const stride = 2 ** Math.ceil(Math.log2(Math.max(1, turns.length / MAX_COLUMNS)));
  const edges = new Set([from, last, ...compactions.flatMap(({ after }) => [after, after + 1])]);
  const drawn = turns.filter((turn) => numberOf(turn) % stride === 0 || edges.has(numberOf(turn)));
  const detail: Detail = turns.length <= 16 ? "close" : turns.length <= 48 ? "middle" : "far";
  return {
    turns: conversation.turns.length,
    stride,
    columns: drawn.map((turn) => columnOf(turn, detail, traced)),
    marks: [...compactions, ...threads],
  };
}
