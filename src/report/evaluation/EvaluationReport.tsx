import type { ReactElement, ReactNode } from "react";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import type { Evaluation, Recommendation } from "../../lifecycle/workflows/evaluate/report.ts";
import { DiffView } from "../DiffView.tsx";
import { describeCalibration, describeEdit, describeScope, remarksOn } from "./figures.ts";
import { Mark, placedOf, type Placed } from "./Mark.tsx";
import { MissTable } from "./MissTable.tsx";
import type { RealRun } from "./real-figures.ts";
import { RealRuns, RequestDiffs } from "./RealRuns.tsx";
import { LossTable, ScoreTable } from "./ScoreTables.tsx";
import { TradeOffPlot } from "./TradeOffPlot.tsx";
import { TurnCharts } from "./TurnCharts.tsx";

interface Props {
  evaluation: Evaluation;
  /** The window scrolls them, and links each. */
  renderMisses?: (placed: Placed) => ReactElement;
  renderLabel?: (run: RealRun) => ReactNode;
  /** What makes the recommended change. */
  applyButton?: ReactNode;
}

/** An evaluation, the same in the window and in the exported page. It needs no script. */
export function EvaluationReport({ evaluation, renderMisses, renderLabel, applyButton }: Props): ReactElement {
  const { runs, verdict, cancelled, sessions, isReal, change } = evaluation;
  const placed = placedOf(runs);
  const isMeasured = !isReal && placed.some(({ run }) => run.needed > 0);
  const answers = placed.flatMap(({ run, index }) => run.answers.map((answer) => ({ ...answer, index })));

  return (
    <div className="report evaluation">
      {cancelled && <p className="notice">Cancelled. These figures cover only what ran.</p>}
      <p className="verdict">{verdict}</p>
      <p className="muted">
        {describeScope(evaluation)}
        {!isReal && " · sizes and costs are modelled"}
      </p>
      {evaluation.calibration && <p className="muted">{describeCalibration(evaluation)}</p>}
      {change && <Change change={change}>{applyButton}</Change>}
      {isMeasured && (
        <div className="evaluation-lead">
          <TradeOffPlot {...evaluation} />
          <section>
            <h2>The names that each one loses</h2>
            <LossTable {...evaluation} />
          </section>
        </div>
      )}
      {isReal ? <RealRuns {...{ evaluation, renderLabel }} /> : <ScoreTable {...evaluation} />}
      {placed.length > 0 && (
        <>
          <h2>Turn by turn</h2>
          <TurnCharts {...evaluation} />
        </>
      )}

      <RequestDiffs {...evaluation} />

      {isMeasured && <h2>Misses</h2>}
      {placed.map(({ run, index }) => {
        const { label, misses, needed } = run;
        const summary = (
          <>
            <Mark index={index} />
            {label}: {formatCount(misses.length)} of {plural(needed, "name")}
          </>
        );
        return misses.length > 0 ? (
          <details key={label}>
            <summary>{summary}</summary>
            {renderMisses?.({ run, index }) ?? <MissTable {...{ label, misses, sessions }} />}
          </details>
        ) : (
          isMeasured && (
            <div key={label} className="no-misses">
              {summary}
            </div>
          )
        );
      })}

      {answers.length > 0 && <h2>Answers</h2>}
      {answers.map(({ index, ask, answer, correct }, at) => (
        <p key={at}>
          <Mark index={index} />
          {ask} <span className={correct ? "pin-present" : "pin-gone"}>{correct ? "Right" : "Wrong"}:</span> {answer}
        </p>
      ))}

      <h2>How to read this</h2>
      <ul className="remarks">
        {remarksOn(evaluation).map((remark, at) => (
          <li key={at}>{remark}</li>
        ))}
      </ul>
    </div>
  );
}

function Change({ change, children }: { change: Recommendation; children: ReactNode }): ReactElement {
  const { file, diff, obstacle, edits } = change;
  return (
    <section aria-label="The change">
      <div className="bar">
        <h2 className="grow">The change to {file}</h2>
        {diff && children}
      </div>
      {diff ? <DiffView diff={diff} /> : <pre>{[`${obstacle}:`, ...edits.map(describeEdit)].join("\n")}</pre>}
    </section>
  );
}
