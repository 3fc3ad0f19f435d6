import type { ReactElement } from "react";
import { formatCount } from "../lifecycle/support/basics.ts";
import type { ComparedRun } from "../lifecycle/workflows/compare/compare.ts";
import { ticksBetween } from "./axis.ts";

const [WIDTH, HEIGHT] = [560, 250];
const MARGIN = { top: 10, right: 14, bottom: 24, left: 56 };
const MAX_TURN_LABELS = 15;

/** Request tokens per turn, one line for each run. A diamond marks the first request after a compaction. */
export function LineChart({ runs }: { runs: ComparedRun[] }): ReactElement {
  const turnCount = Math.max(2, ...runs.map(({ turns }) => turns.length));
  const sizes = runs.flatMap(({ turns }) => turns.flatMap(({ requestTokens }) => requestTokens ?? []));
  // From zero, the runtime's fixed instructions would flatten every line.
  const ticks = sizes.length > 0 ? ticksBetween(Math.min(...sizes), Math.max(...sizes), 5) : [0, 1];
  const [low = 0, high = 1] = [ticks[0], ticks.at(-1)];
  const x = (turn: number): number =>
    MARGIN.left + 8 + ((turn - 1) / (turnCount - 1)) * (WIDTH - MARGIN.left - MARGIN.right - 8);
  const y = (tokens: number): number =>
    HEIGHT - MARGIN.bottom - ((tokens - low) / (high - low)) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const labelled = Array.from({ length: turnCount }, (_unused, index) => index + 1).filter(
    (turn) => turn % Math.ceil(turnCount / MAX_TURN_LABELS) === 0,
  );

  return (
    <figure className="line-chart">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="Request tokens per turn for each set-up">
        {ticks.map((tick) => (
          <g key={tick}>
            <line x1={MARGIN.left} x2={WIDTH - MARGIN.right} y1={y(tick)} y2={y(tick)} />
            <text x={MARGIN.left - 6} y={y(tick) + 4} textAnchor="end">
              {formatCount(tick)}
            </text>
          </g>
        ))}
        {labelled.map((turn) => (
          <text key={turn} x={x(turn)} y={HEIGHT - 6} textAnchor="middle">
            {turn}
          </text>
        ))}
        {runs.map(({ label, turns }, index) => {
          const points = turns.flatMap((turn) =>
            turn.requestTokens === null ? [] : [{ ...turn, at: `${x(turn.turn)},${y(turn.requestTokens)}` }],
          );
          return (
            <g key={label} className={`series-${index}`}>
              <polyline points={points.map(({ at }) => at).join(" ")} />
              {points.map(({ turn, at, requestTokens, compactedBy }) => (
                <path key={turn} d={compactedBy.length > 0 ? `M${at}m0,-7l7,7l-7,7l-7,-7z` : `M${at}m-2,-2h4v4h-4z`}>
                  <title>{`${label}, turn ${turn}: ${formatCount(requestTokens ?? 0)} tokens`}</title>
                </path>
              ))}
            </g>
          );
        })}
      </svg>
      <figcaption className="legend">
        {runs.map(({ label }, index) => (
          <span key={label}>
            <i className={`swatch series-${index}`} />
            {label}
          </span>
        ))}
        <span>◆ first request after a compaction</span>
        {low > 0 && <span>The axis starts at {formatCount(low)}.</span>}
      </figcaption>
    </figure>
  );
}
