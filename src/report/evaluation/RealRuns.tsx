import type { ReactElement, ReactNode } from "react";
import type { Evaluation } from "../../lifecycle/workflows/evaluate/report.ts";
import { describeDiff, DiffView } from "../DiffView.tsx";
import { describePin } from "../pins.ts";
import { failuresOf } from "./figures.ts";
import { Mark } from "./Mark.tsx";
import { REAL_FIGURES, realRunsOf, type RealRun } from "./real-figures.ts";
import { TradeOffPlot } from "./TradeOffPlot.tsx";

interface Props {
  evaluation: Evaluation;
  /** The window makes each run's name a way into its session. */
  renderLabel?: (run: RealRun) => ReactNode;
}

/** What only turns that really ran can show: the provider's figures, and the layer that holds each pin. */
export function RealRuns({ evaluation, renderLabel = ({ label }) => label }: Props): ReactElement {
  const runs = realRunsOf(evaluation);
  const header = (corner: string): ReactElement => (
    <thead>
      <tr>
        <th>{corner}</th>
        {runs.map((run, index) => (
          <th key={run.label}>
            <Mark index={index} />
            {renderLabel(run)}
          </th>
        ))}
      </tr>
    </thead>
  );

  return (
    <>
      {failuresOf(evaluation).map((failure) => (
        <p key={failure} className="notice error">
          {failure}
        </p>
      ))}
      <div className="evaluation-lead">
        {runs.some(({ needed }) => needed > 0) && <TradeOffPlot {...evaluation} />}
        <section>
          <h2>What it cost</h2>
          <table aria-label="Figures">
            {header("Figure")}
            <tbody>
              {REAL_FIGURES.map(({ label, of }) => (
                <tr key={label}>
                  <th scope="row">{label}</th>
                  {runs.map((run) => (
                    <td key={run.label}>{of(run, evaluation.pricing)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      </div>
      {Boolean(runs[0]?.pins.length) && (
        <>
          <h2>What the last request still holds</h2>
          <table aria-label="Pinned facts">
            {header("Pinned fact")}
            <tbody>
              {runs[0]?.pins.map(({ text }, index) => (
                <tr key={index}>
                  <th scope="row">{text}</th>
                  {runs.map(({ label, pins }) => (
                    <td key={label} className={`pin-${pins[index]?.state}`}>
                      {describePin(pins[index])}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </>
      )}
    </>
  );
}

/** Each turn's request, against the first set-up's. */
export function RequestDiffs(evaluation: Evaluation): ReactElement[] {
  const [base, ...others] = realRunsOf(evaluation);
  return others
    .filter(({ diffs }) => diffs.length > 0)
    .map(({ label, diffs }) => (
      <section key={label}>
        <h2>
          Requests: from {base?.label} to {label}
        </h2>
        {diffs.map((diff, index) => (
          <details key={index}>
            <summary>
              Turn {index + 1}: <span className="muted">{diff ? describeDiff(diff) : "not captured in both runs"}</span>
            </summary>
            {diff && <DiffView diff={diff} />}
          </details>
        ))}
      </section>
    ));
}
