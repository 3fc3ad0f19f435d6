import { Diamond, GitBranch, TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { MapColumn } from "../../lifecycle/analysis/views/map/columns.ts";
import type { MapMark } from "../../lifecycle/analysis/views/map/context-map.ts";
import type { Trace } from "../../lifecycle/analysis/views/trace.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { axisOf } from "../../report/scales.ts";
import { TRACE_STATES, turnsOf } from "../../report/trace.ts";
import { show, useStore } from "../store.ts";
import { xOf, type Frame } from "./geometry.ts";

// The strips above and below the bands.

const ICON_PIXELS = 15;
const TICK_PIXELS = 44;
/** Past this many, the Tab key passes them by. The Overview and Findings panes list the same. */
const MAX_TAB_STOPS = 12;
const LOOKS = {
  engine: { icon: Diamond, tone: "engine-summary" },
  codex: { icon: Diamond, tone: "native-summary" },
  thread: { icon: GitBranch, tone: "runtime" },
};

const isInside = (frame: Frame, x: number): boolean => x >= -1 && x <= frame.width + 1;

/** Where there is room for little, each kind of compaction still shows. */
function foremostOf<Mark extends { icon: unknown; tone: string }>(marks: Mark[]): Mark[] {
  const compactions = new Map(marks.filter(({ icon }) => icon === Diamond).map((mark) => [mark.tone, mark]));
  return compactions.size > 0
    ? [...compactions.values()]
    : ([marks.find(({ icon }) => icon === TriangleAlert) ?? marks[0] ?? []].flat() as Mark[]);
}

/** Compactions and new threads, between their turns, and findings, over theirs. */
export function Marks({
  frame,
  marks,
  columns,
}: {
  frame: Frame;
  marks: MapMark[];
  columns: MapColumn[];
}): ReactElement {
  const findings = useStore((state) => state.findings);
  const events = marks.map(({ kind, after, label, place, count }) => ({
    ...LOOKS[kind],
    x: xOf(frame, after),
    label: count > 1 ? `${label}, and ${formatCount(count - 1)} more near it` : label,
    place,
  }));
  const turnOf = new Map(columns.map(({ rootId, turn }) => [rootId, turn]));
  const faults = findings.flatMap(({ turn: first, rootIds, severity, rule, place }) => {
    const turns = new Set([first, ...rootIds.map((id) => turnOf.get(id))].filter((turn) => turn !== undefined));
    return [...turns].map((turn) => ({
      icon: TriangleAlert,
      tone: severity,
      x: xOf(frame, turn - 0.5),
      label: `${rule} ${turn === first ? "at" : "again at"} turn ${turn}`,
      place,
    }));
  });
  // Of those that would cover each other the first stays, which among findings is the worst.
  const spots = Map.groupBy(
    [...events, ...faults].filter(({ x }) => isInside(frame, x)),
    ({ x }) => Math.round(x / ICON_PIXELS),
  );
  const isCrowded = spots.size > MAX_TAB_STOPS;
  return (
    <div className="lane-marks">
      {[...spots].map(([spot, all]) => (
        <span key={spot} style={{ left: all[0]?.x, zIndex: all.some(({ icon }) => icon === Diamond) ? 1 : undefined }}>
          {(isCrowded ? foremostOf(all) : all)
            .filter(({ icon }, index, shown) => icon !== TriangleAlert || shown[index - 1]?.icon !== TriangleAlert)
            .map(({ icon: Icon, tone, label, place }) => (
              <button
                key={label}
                type="button"
                className={`icon tone-${tone}`}
                aria-label={label}
                title={isCrowded ? all.map((each) => each.label).join("\n") : label}
                tabIndex={isCrowded ? -1 : undefined}
                onClick={() => show(place)}
              >
                <Icon size={13} />
              </button>
            ))}
        </span>
      ))}
    </div>
  );
}

export function TurnNumbers({ frame, turns }: { frame: Frame; turns: number }): ReactElement {
  const { ticks } = axisOf([frame.start, frame.end], [0, frame.width], Math.max(1, frame.width / TICK_PIXELS / 1.5));
  const every = frame.width / (frame.end - frame.start) >= TICK_PIXELS / 2;
  const first = Math.floor(frame.start) + 1;
  const shown = every
    ? Array.from({ length: Math.ceil(frame.end) - first + 1 }, (_unused, index) => first + index)
    : ticks;
  return (
    <div className="lane-turns" aria-hidden>
      {shown
        .filter(
          (turn) => Number.isInteger(turn) && turn >= 1 && turn <= turns && isInside(frame, xOf(frame, turn - 0.5)),
        )
        .map((turn) => (
          <span key={turn} style={{ left: xOf(frame, turn - 0.5) }}>
            {formatCount(turn)}
          </span>
        ))}
    </div>
  );
}

/** How the model stood to the traced text, turn by turn. */
export function TraceLane({ frame, trace }: { frame: Frame; trace?: Trace }): ReactElement {
  const events = trace?.events.filter(({ upcoming }) => !upcoming) ?? [];
  return (
    <div className="lane-trace">
      {events.map((event) => {
        const { turn, lastTurn, state, cause, place } = event;
        const [left, right] = [Math.max(0, xOf(frame, turn - 1)), Math.min(frame.width, xOf(frame, lastTurn))];
        return (
          right > left && (
            <button
              key={`${turn} ${state}`}
              type="button"
              className={`tone-${state === "only-in-summary" ? "summary" : state}`}
              style={{ left, width: right - left }}
              title={`${turnsOf(event)}: ${cause}`}
              tabIndex={events.length > MAX_TAB_STOPS ? -1 : undefined}
              onClick={() => show(place)}
            >
              <span className="clip">{TRACE_STATES[state]}</span>
            </button>
          )
        );
      })}
    </div>
  );
}
