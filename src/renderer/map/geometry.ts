import type { Band, MapColumn } from "../../lifecycle/analysis/views/map/columns.ts";
import type { Range } from "./range.ts";

/** A narrower column leaves no room for the ribbons that lead to the next. */
const MIN_LINKED_WIDTH = 22;
const GUTTER_SHARE = 0.26;
const MAX_GUTTER = 44;
const ENCRYPTED_SHARE = 0.035;

export interface Box {
  band: Band;
  top: number;
  bottom: number;
}

export interface Stack {
  column: MapColumn;
  /** Of its bands. */
  left: number;
  right: number;
  /** Of all that belongs to it: its share of the gutters, and the turns before it that are not drawn. */
  from: number;
  to: number;
  boxes: Box[];
}

/** What became of a band in the next turn. */
export interface Ribbon {
  fate: "stays" | "folds" | "vanishes";
  from: Box;
  to?: Box;
  path: string;
}

export interface Frame extends Range {
  width: number;
  height: number;
  /** The tokens at the top edge. */
  ceiling: number;
}

const round = (pixels: number): number => Math.round(pixels * 10) / 10;

export const xOf = ({ start, end, width }: Frame, position: number): number =>
  ((position - start) / (end - start)) * width;
export const yOf = ({ height, ceiling }: Frame, tokens: number): number => height * (1 - tokens / ceiling);

/** Nobody can count an encrypted summary, yet it must be there to be seen. */
const drawnTokens = ({ tokens, encrypted, source }: Band, { ceiling }: Frame): number =>
  encrypted && source === "native-summary" ? ceiling * ENCRYPTED_SHARE : tokens;

export function stacksOf(columns: MapColumn[], frame: Frame): Stack[] {
  const turnWidth = frame.width / (frame.end - frame.start);
  const gutter = turnWidth >= MIN_LINKED_WIDTH ? Math.min(MAX_GUTTER, turnWidth * GUTTER_SHARE) : turnWidth > 5 ? 1 : 0;
  return columns.flatMap((column, index) => {
    const [from, to] = [xOf(frame, columns[index - 1]?.turn ?? column.turn - 1), xOf(frame, column.turn)];
    if (to < -turnWidth || from > frame.width + turnWidth) return [];
    let below = 0;
    const boxes = column.bands.map((band) => ({
      band,
      bottom: yOf(frame, below),
      top: yOf(frame, (below += drawnTokens(band, frame))),
    }));
    return [{ column, from, to, left: from + gutter / 2, right: to - gutter / 2, boxes }];
  });
}

export const rectangle = ({ left, right }: Stack, { top, bottom }: Box): string =>
  `M${round(left)} ${round(top)}H${round(right)}V${round(bottom)}H${round(left)}Z`;

function ribbon(left: number, right: number, from: Box, to: Pick<Box, "top" | "bottom">): string {
  const [x0, x1, middle] = [left, right, (left + right) / 2].map(round);
  const [a, b, c, d] = [from.top, to.top, to.bottom, from.bottom].map(round);
  return `M${x0} ${a}C${middle} ${a} ${middle} ${b} ${x1} ${b}V${c}C${middle} ${c} ${middle} ${d} ${x0} ${d}Z`;
}

const isSummary = ({ band }: Box): boolean => band.source.endsWith("summary");
const isConversation = ({ band }: Box): boolean => !["runtime", "addition", "unseen"].includes(band.source);

/** Where a message goes by the next turn if nothing is done to it. */
const AGED: Partial<Record<Band["source"], Band["source"]>> = { assembly: "stale", prompt: "thread" };

/** Equal messages are common, so each band of the later stack continues only one of the earlier: first of its own kind. */
function continuations(earlier: Stack, later: Stack): Map<Box, Box> {
  const next = new Map<Box, Box>();
  const waiting = Map.groupBy(
    later.boxes.flatMap((box) => box.band.keys.map((key) => ({ key, box }))),
    ({ key }) => key,
  );
  const free = new Set(later.boxes);
  for (const anyKind of [false, true]) {
    for (const from of earlier.boxes.filter((box) => !next.has(box))) {
      const { keys, source } = from.band;
      const match = keys
        .flatMap((key) => waiting.get(key) ?? [])
        .find(({ box }) => free.has(box) && (anyKind || box.band.source === (AGED[source] ?? source)));
      if (match && free.delete(match.box)) next.set(from, match.box);
    }
  }
  return next;
}

function ribbonsBetween(earlier: Stack, later: Stack): Ribbon[] {
  const next = continuations(earlier, later);
  const continued = new Set(next.values());
  const summary = later.boxes.find((box) => isSummary(box) && !continued.has(box));
  // A band that is not found may be inside a run of thin ones, and must not be shown as lost.
  const mayBeInARun = later.boxes.some((box) => isConversation(box) && box.band.count > 1);
  return earlier.boxes.flatMap((from): Ribbon[] => {
    const to = next.get(from);
    if (to) return [{ fate: "stays", from, to, path: ribbon(earlier.right, later.left, from, to) }];
    if (!isConversation(from) || (mayBeInARun && !summary) || !later.boxes.some(isConversation)) return [];
    const isLeftOut = from.band.traced && !summary?.band.traced && !summary?.band.encrypted;
    if (summary && !isLeftOut)
      return [{ fate: "folds", from, to: summary, path: ribbon(earlier.right, later.left, from, summary) }];
    const middle = (from.top + from.bottom) / 2;
    return [{ fate: "vanishes", from, path: ribbon(earlier.right, later.left, from, { top: middle, bottom: middle }) }];
  });
}

export function ribbonsOf(stacks: Stack[]): Ribbon[] {
  return stacks.flatMap((later, index) => {
    const earlier = stacks[index - 1];
    const isLinked = earlier?.column.turn === later.column.turn - 1 && later.left - earlier.right > 2;
    // Where a watch began or ceased to capture requests, nothing says which message is which.
    return isLinked && earlier.column.evidence === later.column.evidence ? ribbonsBetween(earlier, later) : [];
  });
}
