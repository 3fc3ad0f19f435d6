import type { ReactElement } from "react";
import { isScored, type EvaluatedRun, type ScoredRun } from "../../lifecycle/workflows/evaluate/report.ts";

const COLOURS = 6;

/** A run with its place in the report, which gives it its number and colour. */
export interface Placed {
  run: ScoredRun;
  index: number;
}

export const placedOf = (runs: EvaluatedRun[]): Placed[] =>
  runs.flatMap((run, index) => (isScored(run) ? [{ run, index }] : []));

export const seriesOf = (index: number): string => `series-${index % COLOURS}`;

/** What stands for a set-up in the charts. */
export function Mark({ index }: { index: number }): ReactElement {
  return (
    <i className={`run-mark ${seriesOf(index)}`} aria-hidden>
      {index + 1}
    </i>
  );
}
