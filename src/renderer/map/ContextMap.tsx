import { Maximize2, X, ZoomIn, ZoomOut } from "lucide-react";
import { useCallback, useMemo, useState, type ReactElement, type ReactNode, type RefCallback } from "react";
import type { Band, MapColumn } from "../../lifecycle/analysis/views/map/columns.ts";
import type { ContextMap as Mapped } from "../../lifecycle/analysis/views/map/context-map.ts";
import type { Trace } from "../../lifecycle/analysis/views/trace.ts";
import { EVIDENCE } from "../../lifecycle/domain/views/pin.ts";
import { MAP_SOURCES } from "../../lifecycle/domain/views/token-groups.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { formatCount, shortCount, sum } from "../../lifecycle/support/basics.ts";
import { CommandGroup } from "../commands/commands.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { Term } from "../common/Term.tsx";
import { meaningOf } from "../common/terms.ts";
import { useConversation } from "../queries.ts";
import { update, useStore } from "../store.ts";
import { stacksOf, type Frame } from "./geometry.ts";
import { Marks, TraceLane, TurnNumbers } from "./lanes.tsx";
import "./map.css";
import { Plot } from "./Plot.tsx";
import { moved, within, zoomed, type Range } from "./range.ts";
import { useMap } from "./use-map.ts";

/** A budget further above the bands than this would flatten them, so it is named instead of drawn. */
const MAX_BUDGET_RATIO = 3;
const HEADROOM = 1.04;
/** So that a first turn does not fill the width. */
const MIN_TURNS_ACROSS = 6;

interface Props {
  status: SessionStatus;
  selectedId?: number;
}

const isFixed = ({ source }: Band): boolean => source === "runtime" || source === "unseen";
const tokensIn = (bands: Band[]): number => sum(bands, ({ tokens }) => tokens);
const fixedIn = ({ bands }: MapColumn): number => tokensIn(bands.filter(isFixed));
const tallestOf = (columns: MapColumn[]): number => Math.max(0, ...columns.map(({ bands }) => tokensIn(bands)));

/** Whether what comes with every request is more than the conversation ever is. */
function dwarfs(columns: MapColumn[]): boolean {
  const conversation = Math.max(0, ...columns.map((column) => tokensIn(column.bands) - fixedIn(column)));
  return conversation > 0 && columns.some((column) => fixedIn(column) > conversation);
}

/** Turns across, and what the model held in each, coloured by source and sized by tokens. */
export function ContextMap({ status, selectedId }: Props): ReactElement {
  const isReading = useStore((state) => state.app?.file?.progress !== undefined);
  const text = useStore((state) => state.traced) ?? status.pins[0];
  const [range, setRange] = useState<Range>();
  const shared = { sessionId: status.id, selectedId, range, onRange: setRange };
  return (
    <section className="map" aria-label="Context map">
      <CommandGroup value="Context map">
        {isReading ? (
          <Blank>It is drawn once the file has been read.</Blank>
        ) : text ? (
          <Traced {...shared} text={text} />
        ) : (
          <Zoomable {...shared} />
        )}
      </CommandGroup>
    </section>
  );
}

function Blank({ children }: { children?: ReactNode }): ReactElement {
  return (
    <>
      <header>
        <h2>Context map</h2>
      </header>
      <p className="map-body blank muted">{children}</p>
    </>
  );
}

interface Shown {
  sessionId: string;
  selectedId?: number;
  trace?: Trace;
  /** Undefined for all turns. */
  range?: Range;
  onRange: (range: Range | undefined) => void;
}

function Traced({ text, ...shown }: Shown & { text: string }): ReactElement {
  const trace = useConversation(shown.sessionId, "trace", { text }, { keepPrevious: true }).data;
  return <Zoomable {...shown} trace={trace} />;
}

function Zoomable({ range, onRange, ...shown }: Shown): ReactElement {
  const loaded = useMap(shown.sessionId, range, shown.trace?.text);
  if (loaded.state !== "ready") return <Blank>{loaded.state === "failed" && loaded.error}</Blank>;
  const { data: map } = loaded;
  if (map.turns === 0)
    return <Blank>Each turn adds a column here: the messages that the model held, sized by tokens.</Blank>;
  return (
    <Drawn
      {...shown}
      map={map}
      range={range && within(map.turns, range)}
      onRange={(next) => onRange(within(map.turns, next))}
    />
  );
}

function useSize(): [{ width: number; height: number }, RefCallback<HTMLElement>] {
  const [size, setSize] = useState({ width: 0, height: 0 });
  const ref = useCallback((element: HTMLElement | null) => {
    if (!element) return undefined;
    const measure = (): void => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [size, ref];
}

function Drawn({
  sessionId,
  selectedId,
  trace,
  map,
  range,
  onRange,
}: Omit<Shown, "onRange"> & { map: Mapped; onRange: (range: Range) => void }): ReactElement {
  const { turns, marks, stride } = map;
  const [size, measured] = useSize();
  const [wantsFixed, setWantsFixed] = useState<boolean>();
  const isTracing = useStore((state) => state.traced !== undefined);
  const { start = 0, end = Math.max(turns, MIN_TURNS_ACROSS) } = range ?? {};

  const inSight = map.columns.filter(({ turn, bands }) => turn > start && turn - 1 < end && bands.length > 0);
  const keyed = inSight.findLast(({ rootId }) => rootId <= (selectedId ?? Infinity)) ?? inSight[0];
  const basis = keyed?.evidence && keyed.evidence !== "captured" ? EVIDENCE[keyed.evidence] : undefined;
  const fixedName = basis ? "overhead" : "instructions";
  const fixed = keyed ? fixedIn(keyed) : 0;
  const showsFixed = wantsFixed ?? !dwarfs(map.columns);
  const columns = useMemo(
    () =>
      showsFixed
        ? map.columns
        : map.columns.map((each) => ({ ...each, bands: each.bands.filter((band) => !isFixed(band)) })),
    [map.columns, showsFixed],
  );
  const tallest = tallestOf(columns.filter(({ turn }) => turn > start && turn - stride < end));
  const budget = keyed?.budget;
  const room = budget && budget - (showsFixed ? 0 : fixed);
  const limit = room && room > 0 && room <= tallest * MAX_BUDGET_RATIO ? room : undefined;
  const peak = Math.max(1, tallest, limit ?? 0);
  const frame = useMemo((): Frame => ({ start, end, ...size, ceiling: peak * HEADROOM }), [start, end, size, peak]);
  const stacks = useMemo(() => stacksOf(columns, frame), [columns, frame]);
  const notes = [basis && `inferred from ${basis}`, stride > 1 && `one turn in ${stride} is drawn`];

  return (
    <>
      <header>
        <h2>
          <Term>Context map</Term>
        </h2>
        <span className="muted clip grow">{notes.filter(Boolean).join(" · ") || "Drag or scroll to zoom"}</span>
        {range && (
          <label className="pan">
            Turns {formatCount(Math.floor(start) + 1)}–{formatCount(Math.ceil(end))}
            <input
              type="range"
              max={turns - (end - start)}
              step="any"
              value={start}
              onChange={(event) => onRange(moved(frame, event.target.valueAsNumber - start))}
            />
          </label>
        )}
        {budget && (
          <span className={limit ? "budget-key" : "muted"}>
            <Term>Budget</Term> {shortCount(budget)}
          </span>
        )}
        {fixed > 0 && (
          <Button
            label={`${showsFixed ? "Hide" : "Draw"} the ${fixedName}`}
            className="link quiet"
            title={meaningOf(MAP_SOURCES[basis ? "unseen" : "runtime"])}
            run={() => setWantsFixed(!showsFixed)}
          >
            {showsFixed ? `Hide ${fixedName}` : `+ ${shortCount(fixed)} of ${fixedName}`}
          </Button>
        )}
        <span className="zoom">
          <IconButton
            icon={ZoomIn}
            label="Zoom in"
            repeats
            run={() => onRange(zoomed(frame, 2, keyed && keyed.turn - 0.5))}
          />
          <IconButton
            icon={ZoomOut}
            label="Zoom out"
            repeats
            disabled={!range}
            run={() => onRange(zoomed(frame, 0.5))}
          />
          <IconButton
            icon={Maximize2}
            label="Show all turns"
            disabled={!range}
            run={() => onRange({ start: 0, end: turns })}
          />
        </span>
      </header>
      <div className="map-body">
        <Marks frame={frame} marks={marks} columns={columns} />
        <span className="peak">{tallest > 0 && shortCount(peak)}</span>
        <div ref={measured} className="plot-area">
          {size.width > 0 && <Plot {...{ sessionId, frame, stacks, marks, turns, limit, selectedId, onRange }} />}
        </div>
        {keyed && <Key column={columns[map.columns.indexOf(keyed)] ?? keyed} />}
        <TurnNumbers frame={frame} turns={turns} />
        {trace && (
          <>
            <TraceLane frame={frame} trace={trace} />
            <span className="traced-text">
              <code className="clip" title={trace.text}>
                {trace.text}
              </code>
              {isTracing && <IconButton icon={X} label="Stop tracing" run={() => update({ traced: undefined })} />}
            </span>
          </>
        )}
      </div>
    </>
  );
}

/** What one turn is made of, in the order of its stack. */
function Key({ column: { turn, bands } }: { column: MapColumn }): ReactElement {
  const sources = [...Map.groupBy(bands, ({ source }) => source)].toReversed();
  return (
    <section className="map-key" aria-label={`Turn ${turn} by source`} tabIndex={0}>
      <h3>Turn {formatCount(turn)}</h3>
      <dl>
        {sources.map(([source, alike]) => (
          <div key={source} className={`tone-${source}`} title={meaningOf(MAP_SOURCES[source])}>
            <dt className="clip">
              <i className="swatch" />
              {MAP_SOURCES[source]}
            </dt>
            <dd>{alike.every(({ encrypted }) => encrypted) ? "?" : shortCount(tokensIn(alike))}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
