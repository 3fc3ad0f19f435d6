import type { ReactElement, ReactNode } from "react";
import type { ComparedRun, Comparison } from "../lifecycle/workflows/compare/compare.ts";
import { describeDiff, DiffView } from "./DiffView.tsx";
import { describePin, failuresOf, FIGURES } from "./figures.ts";
import { LineChart } from "./LineChart.tsx";

interface Props {
  comparison: Comparison;
  /** The window makes each run's name a way into its session. */
  renderLabel?: (run: ComparedRun) => ReactNode;
}

/** A comparison, the same in the window and in the exported page. It needs no script. */
export function ComparisonReport({ comparison, renderLabel = ({ label }) => label }: Props): ReactElement {
  const { runs, notes, cancelled } = comparison;
  const [base, ...others] = runs;
  const header = (corner: string): ReactElement => (
    <thead>
      <tr>
        <th>{corner}</th>
        {runs.map((run, index) => (
          <th key={run.label}>
            <i className={`swatch series-${index}`} />
            {renderLabel(run)}
          </th>
        ))}
      </tr>
    </thead>
  );

  return (
    <div className="report">
      {cancelled && <p className="notice">Cancelled. These figures cover only the steps that ran.</p>}
      {notes.map((note) => (
        <p key={note} className="notice">
          {note}
        </p>
      ))}
      {failuresOf(comparison).map((failure) => (
        <p key={failure} className="notice error">
          {failure}
        </p>
      ))}

      <div className="report-columns">
        <section>
          <h2>Request tokens per turn</h2>
          <LineChart runs={runs} />
        </section>
        <section>
          <h2>What it cost</h2>
          <table aria-label="Figures">
            {header("Figure")}
            <tbody>
              {FIGURES.map(({ label, of }) => (
                <tr key={label}>
                  <th scope="row">{label}</th>
                  {runs.map((run) => (
                    <td key={run.label}>{of(run)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      </div>

      <h2>What the last request still holds</h2>
      {base?.pins.length ? (
        <table aria-label="Pinned facts">
          {header("Pinned fact")}
          <tbody>
            {base.pins.map(({ text }, index) => (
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
      ) : (
        <p className="muted">
          Nothing is pinned. Add <code>pins</code> to the scenario, or pin text in the session.
        </p>
      )}

      {others.map(({ label, diffs }) => (
        <section key={label}>
          <h2>
            Requests: from {base?.label} to {label}
          </h2>
          {diffs.map((diff, index) => (
            <details key={index}>
              <summary>
                Turn {index + 1}:{" "}
                <span className="muted">{diff ? describeDiff(diff) : "not captured in both runs"}</span>
              </summary>
              {diff && <DiffView diff={diff} />}
            </details>
          ))}
        </section>
      ))}
    </div>
  );
}
