import type { ReactElement } from "react";
import { formatCost } from "../../lifecycle/domain/pricing.ts";
import { formatShare, shortCount } from "../../lifecycle/support/basics.ts";
import type { Evaluation } from "../../lifecycle/workflows/evaluate/report.ts";
import { axisOf } from "../scales.ts";
import { costHeading, describeRecall } from "./figures.ts";
import { placedOf, seriesOf } from "./Mark.tsx";

const [WIDTH, HEIGHT] = [440, 270];
const MARGIN = { top: 16, right: 22, bottom: 36, left: 54 };
/** A whole history that costs more than this many times the dearest set-up would squeeze the others together. */
const MAX_STRETCH = 2;
const RADIUS = 9;

/** Recall against cost: the top left is best. */
export function TradeOffPlot({ runs, ceiling, pricing }: Evaluation): ReactElement {
  const placed = placedOf(runs);
  const dearest = Math.max(...placed.map(({ run }) => run.cost));
  const whole = ceiling && ceiling.cost <= dearest * MAX_STRETCH ? ceiling.cost : undefined;
  const { at: x, ticks } = axisOf([0, Math.max(dearest, whole ?? 0)], [MARGIN.left, WIDTH - MARGIN.right], 5);
  // From zero, set-ups that are a few points apart would hide each other.
  const lowest = Math.min(...placed.flatMap(({ run }) => [run.interval?.[0] ?? 1, run.windowRecall ?? 1]));
  const recall = axisOf([Math.min(0.9, lowest), 1], [HEIGHT - MARGIN.bottom, MARGIN.top], 5);
  const { ticks: shares, low: bottom } = recall;
  const y = (share: number | null): number => recall.at(share ?? 1);
  const hasWindows = placed.some(({ run }) => run.windowRecall !== null);

  return (
    <figure className="line-chart trade-off">
      <h2>Recall against cost</h2>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="Recall against cost for each set-up">
        {shares.map((share) => (
          <g key={share}>
            <line x1={MARGIN.left} x2={WIDTH - MARGIN.right} y1={y(share)} y2={y(share)} />
            <text x={MARGIN.left - 6} y={y(share) + 4} textAnchor="end">
              {formatShare(share)}
            </text>
          </g>
        ))}
        {ticks.map((tick) => (
          <text key={tick} x={x(tick)} y={y(bottom) + 15} textAnchor="middle">
            {pricing.unit === "usd" ? `$${tick}` : shortCount(tick)}
          </text>
        ))}
        <text x={(x(0) + WIDTH) / 2} y={HEIGHT - 3} textAnchor="middle">
          {costHeading(pricing)}
        </text>
        <text transform={`translate(10 ${y((bottom + 1) / 2)}) rotate(-90)`} textAnchor="middle">
          Recall
        </text>
        {whole !== undefined && (
          <path className="whole" d={`M${x(whole)},${y(1)}m0,-7l7,7l-7,7l-7,-7z`}>
            <title>{`The whole history: ${formatCost(whole, pricing)}`}</title>
          </path>
        )}
        {placed.map(({ run: { label, cost, interval, windowRecall }, index }) => (
          <g key={label} className={seriesOf(index)}>
            {interval && (
              <line className="interval" x1={x(cost)} x2={x(cost)} y1={y(interval[0])} y2={y(interval[1])} />
            )}
            {hasWindows && <rect className="window" x={x(cost) - 8} y={y(windowRecall) - 1} width={16} height={2} />}
          </g>
        ))}
        {placed.toReversed().map(({ run, index }) => (
          <g
            key={run.label}
            className={`point ${seriesOf(index)}`}
            transform={`translate(${x(run.cost)} ${y(run.recall)})`}
          >
            <title>{`${run.label}: ${describeRecall(run)} for ${formatCost(run.cost, pricing)}`}</title>
            {run.best && <circle className="ring" r={RADIUS + 4} />}
            <circle r={RADIUS} />
            <text y={4} textAnchor="middle">
              {index + 1}
            </text>
          </g>
        ))}
      </svg>
      <figcaption className="legend">
        {placed.some(({ run }) => run.best) && <span>◎ recommended</span>}
        <span>│ 95% interval</span>
        {hasWindows && <span>━ a plain window of the same size</span>}
        {whole !== undefined && <span>◆ the whole history</span>}
      </figcaption>
    </figure>
  );
}
