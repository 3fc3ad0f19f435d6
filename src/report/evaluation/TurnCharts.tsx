import type { ReactElement } from "react";
import { formatShare, plural, shortCount, sum } from "../../lifecycle/support/basics.ts";
import type { EvaluatedTurn, Evaluation } from "../../lifecycle/workflows/evaluate/report.ts";
import { axisOf } from "../scales.ts";
import { placedOf, seriesOf } from "./Mark.tsx";

const [WIDTH, SIZE_HEIGHT, ROW_HEIGHT] = [1000, 170, 17];
const MARGIN = { top: 8, right: 6, left: 44 };
const MAX_COLUMNS = 200;
const MAX_LABELS = 20;

/** Neighbouring turns share a column once there are too many to draw. */
function columnsOf<T>(turns: T[]): T[][] {
  const each = Math.ceil(turns.length / MAX_COLUMNS);
  return Array.from({ length: Math.ceil(turns.length / each) }, (_unused, at) =>
    turns.slice(at * each, (at + 1) * each),
  );
}

const largest = (turns: EvaluatedTurn[]): number => Math.max(...turns.map(({ requestTokens }) => requestTokens));

/** Each turn's largest request and, under it on the same axis, each turn's recall. */
export function TurnCharts({ runs, ceiling, sessions, isReal }: Evaluation): ReactElement {
  const rows = placedOf(runs).map((placed) => ({ ...placed, columns: columnsOf(placed.run.turns) }));
  const firsts = rows[0]?.columns.flatMap((column) => column.slice(0, 1)) ?? [];
  const sizes = rows.flatMap(({ columns }) => columns.map(largest)).filter((size) => size > 0);
  // A scenario is short, so from zero the runtime's fixed instructions would flatten every line.
  const least = isReal && sizes.length > 0 ? Math.min(...sizes) : 0;
  const {
    at: y,
    ticks,
    low,
    high: top,
  } = axisOf([least, Math.max(1, ...sizes)], [MARGIN.top + SIZE_HEIGHT, MARGIN.top], 4);
  const step = (WIDTH - MARGIN.left - MARGIN.right) / firsts.length;
  const x = (column: number): number => MARGIN.left + (column + 0.5) * step;
  const rowTop = (row: number): number => y(0) + 24 + row * ROW_HEIGHT;
  const whole = columnsOf(ceiling?.requestTokens ?? []).map((sizes) => Math.max(...sizes));
  const nameOf = ({ session, turn }: EvaluatedTurn): string =>
    sessions.length > 1 ? `${session + 1}:${turn}` : `${turn}`;

  return (
    <figure className="line-chart turn-charts">
      <svg
        viewBox={`0 0 ${WIDTH} ${rowTop(isReal ? 0 : rows.length)}`}
        role="img"
        aria-label="Request size and recall, turn by turn"
      >
        {ticks.map((tick) => (
          <g key={tick}>
            <line x1={MARGIN.left} x2={WIDTH - MARGIN.right} y1={y(tick)} y2={y(tick)} />
            <text x={MARGIN.left - 6} y={y(tick) + 4} textAnchor="end">
              {shortCount(tick)}
            </text>
          </g>
        ))}
        {firsts.map(
          (first, column) =>
            (column + 1) % Math.ceil(firsts.length / MAX_LABELS) === 0 && (
              <text key={column} x={x(column)} y={y(0) + 15} textAnchor="middle">
                {nameOf(first)}
              </text>
            ),
        )}
        <path
          className="whole-line"
          d={whole
            .map((size, column) =>
              size > top ? "" : `${(whole[column - 1] ?? Infinity) > top ? "M" : "L"}${x(column)},${y(size)}`,
            )
            .join("")}
        />
        {rows.map(({ run: { label }, index, columns }, row) => (
          <g key={label} className={seriesOf(index)}>
            <polyline points={columns.map((turns, column) => `${x(column)},${y(largest(turns))}`).join(" ")} />
            <g className="point" transform={`translate(${MARGIN.left - 14} ${rowTop(row) + 7})`}>
              <circle r={8} />
              <text y={4} textAnchor="middle">
                {index + 1}
              </text>
            </g>
            {columns.map((turns, column) => {
              const [needed, held] = [sum(turns, (turn) => turn.needed), sum(turns, (turn) => turn.held)];
              const cell = { x: x(column) - step / 2, width: step * 0.9 };
              const height = ROW_HEIGHT - 3;
              const missed = needed === 0 ? 0 : 1 - held / needed;
              const recall =
                needed === 0 ? "nothing needed" : `${formatShare(held / needed)} of ${plural(needed, "name")}`;
              return (
                <g key={column}>
                  <title>{`${label}, turn ${turns.slice(0, 1).map(nameOf).join()}: ${shortCount(largest(turns))} tokens, ${recall}`}</title>
                  {turns.some(({ compactions }) => compactions > 0) && (
                    <path d={`M${x(column)},${y(largest(turns))}m0,-5l5,5l-5,5l-5,-5z`} />
                  )}
                  <rect className={needed === 0 ? "unneeded" : "held"} {...cell} y={rowTop(row)} height={height} />
                  {missed > 0 && <rect className="missed" {...cell} y={rowTop(row)} height={height * missed} />}
                </g>
              );
            })}
          </g>
        ))}
      </svg>
      <figcaption className="legend">
        <span>Lines: tokens in the turn's {isReal ? "last" : "largest"} request</span>
        <span>◆ a compaction{!isReal && " by the runtime"}</span>
        {low > 0 && <span>The axis starts at {shortCount(low)}.</span>}
        {ceiling && <span>┄ the whole history</span>}
        {!isReal &&
          ["held", "missed"].map((fate) => (
            <span key={fate}>
              <i className={`swatch ${fate}`} />
              names {fate}
            </span>
          ))}
      </figcaption>
    </figure>
  );
}
