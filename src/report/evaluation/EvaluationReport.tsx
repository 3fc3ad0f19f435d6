import type { ReactElement } from "react";
import { formatCost } from "../../lifecycle/domain/pricing.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import type { Evaluation } from "../../lifecycle/workflows/evaluate/report.ts";
import { describeScope } from "./figures.ts";
import { Mark, placedOf, type Placed } from "./Mark.tsx";
import { MissTable } from "./MissTable.tsx";
import { LossTable, ScoreTable } from "./ScoreTables.tsx";
import { TradeOffPlot } from "./TradeOffPlot.tsx";
import { TurnCharts } from "./TurnCharts.tsx";

interface Props {
  evaluation: Evaluation;
  /** The window pages them, and links each. */
  renderMisses?: (placed: Placed) => ReactElement;
}

/** An evaluation, the same in the window and in the exported page. It needs no script. */
export function EvaluationReport({ evaluation, renderMisses }: Props): ReactElement {
  const { runs, verdict, cancelled, notes, skipped, sessions, spent } = evaluation;
  const placed = placedOf(runs);
  const isMeasured = placed.some(({ run }) => run.needed > 0);
  const answers = placed.flatMap(({ run, index }) => run.answers.map((answer) => ({ ...answer, index })));
  const remarks = [
    ...placed.flatMap(({ run }) => run.warnings.map((warning) => `${run.label}: ${warning}`)),
    ...(spent.calls > 0
      ? [`The model was paid ${formatCost(spent.cost, spent)} for ${plural(spent.calls, "call")}.`]
      : []),
    ...notes,
    ...skipped.map(({ path, session, reason }) => `Skipped ${path}${session ? ` (${session})` : ""}: ${reason}`),
  ];

  return (
    <div className="report evaluation">
      {cancelled && <p className="notice">Cancelled. Only the set-ups that ran to the end have figures.</p>}
      <p className="verdict">{verdict}</p>
      <p className="muted">{describeScope(evaluation)} · sizes and costs are modelled</p>
      {isMeasured && (
        <div className="evaluation-lead">
          <section>
            <h2>Recall against cost</h2>
            <TradeOffPlot {...evaluation} />
          </section>
          <section>
            <h2>The names that each one loses</h2>
            <LossTable {...evaluation} />
          </section>
        </div>
      )}
      <ScoreTable {...evaluation} />
      {placed.length > 0 && (
        <>
          <h2>Turn by turn</h2>
          <TurnCharts {...evaluation} />
        </>
      )}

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
        {remarks.map((remark, at) => (
          <li key={at}>{remark}</li>
        ))}
      </ul>
    </div>
  );
}
