import {
  useEffect,
  useEffectEvent,
  useRef,
  useState,
  type KeyboardEvent,
  type PointerEvent,
  type ReactElement,
} from "react";
import type { Band } from "../../lifecycle/analysis/views/map/columns.ts";
import type { MapMark } from "../../lifecycle/analysis/views/map/context-map.ts";
import type { ViewLink } from "../../lifecycle/domain/views/link.ts";
import { MAP_SOURCES } from "../../lifecycle/domain/views/token-groups.ts";
import { selectEntry, show, useStore } from "../store.ts";
import { BandCard, describeColumn } from "./BandCard.tsx";
import { Bands } from "./Bands.tsx";
import { rectangle, xOf, yOf, type Frame, type Stack } from "./geometry.ts";
import { moved, zoomed, type Range } from "./range.ts";

/** A shorter drag is a click. */
const MIN_BRUSH_PIXELS = 6;
const WHEEL_PIXELS_PER_DOUBLING = 250;

interface Props {
  sessionId: string;
  frame: Frame;
  stacks: Stack[];
  marks: MapMark[];
  turns: number;
  /** Where the budget lies, if it is in sight. */
  limit?: number;
  selectedId?: number;
  onRange: (range: Range) => void;
}

/** What the pointer or the arrow keys are on. */
interface Cursor {
  turn: number;
  band: number;
  x?: number;
}

const isAt = ({ place: { row } }: Band, other: ViewLink["row"]): boolean =>
  row !== undefined && row.list === other?.list && row.id === other.id && row.index === other.index;

/** The bands, and all that the pointer and the keys do on them. */
export function Plot({ sessionId, frame, stacks, marks, turns, limit, selectedId, onRange }: Props): ReactElement {
  const element = useRef<HTMLDivElement>(null);
  const [cursor, setCursor] = useState<Cursor>();
  const [brush, setBrush] = useState<{ from: number; to: number }>();
  const row = useStore((state) => state.selection.row);
  const selected = stacks.find(({ column }) => column.rootId === selectedId);
  const selectedBox = selected?.boxes.find(({ band }) => isAt(band, row));
  const pointed = stacks.find(({ column }) => column.turn === cursor?.turn);
  const pointedBox = pointed?.boxes[cursor?.band ?? -1];
  const isBrushing = brush !== undefined && Math.abs(brush.to - brush.from) >= MIN_BRUSH_PIXELS;
  const span = frame.end - frame.start;
  const positionAt = (x: number): number => frame.start + (x / frame.width) * span;

  function pointOf({ clientX, clientY }: { clientX: number; clientY: number }): [x: number, y: number] {
    const { left = 0, top = 0 } = element.current?.getBoundingClientRect() ?? {};
    return [Math.max(0, Math.min(frame.width, clientX - left)), clientY - top];
  }
  function cursorAt(event: PointerEvent): Cursor | undefined {
    const [x, y] = pointOf(event);
    const stack = stacks.find(({ from, to }) => x >= from && x < to);
    return stack && { turn: stack.column.turn, band: stack.boxes.findIndex(({ top }) => y >= top), x };
  }
  function choose(at: Cursor | undefined): void {
    const { column } = stacks.find((stack) => stack.column.turn === at?.turn) ?? {};
    const band = column?.bands[at?.band ?? -1];
    if (band) show(band.place);
    else if (column) selectEntry({ id: column.rootId, kind: "turn" });
  }
  function release(event: PointerEvent): void {
    if (isBrushing)
      onRange({ start: positionAt(Math.min(brush.from, brush.to)), end: positionAt(Math.max(brush.from, brush.to)) });
    else if (brush) choose(cursorAt(event));
    setBrush(undefined);
  }

  const onWheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    const { deltaX, deltaY, shiftKey } = event;
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
      onRange(moved(frame, ((deltaX || deltaY) / frame.width) * span));
    else onRange(zoomed(frame, 2 ** (-deltaY / WHEEL_PIXELS_PER_DOUBLING), positionAt(pointOf(event)[0])));
  });
  // React's own listener is passive, and a pinch would zoom the whole page.
  useEffect(() => {
    const listening = new AbortController();
    element.current?.addEventListener("wheel", (event) => onWheel(event), { passive: false, signal: listening.signal });
    return () => listening.abort();
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    const current = selected ?? stacks.findLast(({ to }) => to <= frame.width + 1);
    if (!current || event.ctrlKey || event.metaKey || event.altKey) return;
    const { turn, bands } = current.column;
    const band = cursor?.turn === turn ? cursor.band : -1;
    function stepTo({ column }: Stack = current as Stack): void {
      selectEntry({ id: column.rootId, kind: "turn" });
      setCursor({ turn: column.turn, band: -1 });
      onRange(moved(frame, Math.min(0, column.turn - 1 - frame.start) + Math.max(0, column.turn - frame.end)));
    }
    const actions: Record<string, () => void> = {
      ArrowLeft: () => stepTo(stacks[stacks.indexOf(current) - 1]),
      ArrowRight: () => stepTo(stacks[stacks.indexOf(current) + 1]),
      ArrowUp: () => setCursor({ turn, band: Math.min(bands.length - 1, band + 1) }),
      ArrowDown: () => setCursor({ turn, band: band < 0 ? bands.length - 1 : Math.max(0, band - 1) }),
      Enter: () => choose({ turn, band }),
      Escape: () => setCursor(undefined),
      "+": () => onRange(zoomed(frame, 2, turn - 0.5)),
      "=": () => onRange(zoomed(frame, 2, turn - 0.5)),
      "-": () => onRange(zoomed(frame, 0.5)),
      "0": () => onRange({ start: 0, end: turns }),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]?.();
  }

  const spoken = pointed ?? selected;
  return (
    <div className="plot-holder">
      <div
        ref={element}
        className="plot"
        // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- an input could not hold the picture
        role="slider"
        tabIndex={0}
        aria-label="Turn on the map"
        aria-valuemin={1}
        aria-valuemax={turns}
        aria-valuenow={selected?.column.turn ?? turns}
        aria-valuetext={
          spoken &&
          [describeColumn(spoken.column), pointedBox && MAP_SOURCES[pointedBox.band.source]].filter(Boolean).join(". ")
        }
        onKeyDown={onKeyDown}
        onBlur={() => setCursor(undefined)}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          const [x] = pointOf(event);
          setBrush({ from: x, to: x });
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={(event) => {
          setCursor(cursorAt(event));
          if (brush) setBrush({ from: brush.from, to: pointOf(event)[0] });
        }}
        onPointerUp={release}
        onPointerCancel={() => setBrush(undefined)}
        onPointerLeave={() => setCursor(undefined)}
      >
        {selected && <i className="chosen-turn" style={{ left: selected.from, width: selected.to - selected.from }} />}
        <Bands stacks={stacks} />
        <svg aria-hidden>
          <path
            className="cuts"
            d={marks
              .flatMap(({ kind, after }) => (kind === "thread" ? [] : `M${xOf(frame, after)} 0V${frame.height}`))
              .join("")}
          />
          {limit !== undefined && <path className="budget" d={`M0 ${yOf(frame, limit)}H${frame.width}`} />}
          {selected && selectedBox && <path className="chosen" d={rectangle(selected, selectedBox)} />}
          {pointed && pointedBox && <path className="pointed" d={rectangle(pointed, pointedBox)} />}
        </svg>
        {isBrushing && (
          <i
            className="brush"
            style={{ left: Math.min(brush.from, brush.to), width: Math.abs(brush.to - brush.from) }}
          />
        )}
      </div>
      {pointed && !isBrushing && (
        <BandCard
          sessionId={sessionId}
          column={pointed.column}
          band={pointedBox?.band}
          x={cursor?.x ?? pointed.right}
          room={frame.width}
        />
      )}
    </div>
  );
}
