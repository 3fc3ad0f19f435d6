import type { ReactElement } from "react";
import { formatCount, shortCount } from "../../lifecycle/support/basics.ts";
import { isScored, SPEAKERS, type Evaluation } from "../../lifecycle/workflows/evaluate/report.ts";
import {
  costHeading,
  describeBeyondTail,
  describeLost,
  describeRecall,
  nameOf,
  shareOrDash,
  shortCost,
  SPEAKER_NAMES,
} from "./figures.ts";
import { Mark, placedOf } from "./Mark.tsx";

export function ScoreTable({ runs, pricing, ceiling }: Evaluation): ReactElement {
  return (
    <table className="scores" aria-label="Set-ups">
      <thead>
        <tr>
          <th>Set-up</th>
          <th>Recall (95%)</th>
          <th tabIndex={0} title="Of the names whose last mention was no longer there word for word">
            Beyond the tail
          </th>
          <th tabIndex={0} title="The recall of a plain window of the same size">
            Plain window
          </th>
          <th>{costHeading(pricing)}</th>
          <th tabIndex={0} title="The model calls of the engine and of compactions, which the cost includes">
            In summaries
          </th>
          <th>Input</th>
          <th>Uncached</th>
          <th>Threads</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run, index) => (
          <tr key={run.label}>
            <th scope="row">
              <Mark index={index} />
              {nameOf(run)} {isScored(run) && run.best && <span className="best">recommended</span>}
              {isScored(run) && (
                <div className="muted">
                  {run.projection === "none" ? "Not projected" : run.projection}, host {run.host}
                  {run.tiesWith.length > 0 &&
                    `; ties with ${run.tiesWith.map((label) => runs.findIndex((other) => other.label === label) + 1).join(", ")}`}
                </div>
              )}
            </th>
            {isScored(run) ? (
              <>
                <td>{describeRecall(run)}</td>
                <td>{describeBeyondTail(run)}</td>
                <td>{shareOrDash(run.windowRecall)}</td>
                <td>{shortCost(run.cost, pricing)}</td>
                <td>
                  {shortCost(run.summaries.cost, pricing)} ({formatCount(run.summaries.calls)})
                </td>
                <td>{shortCount(run.inputTokens)}</td>
                <td>{shortCount(run.uncachedTokens)}</td>
                <td>{formatCount(run.threads)}</td>
              </>
            ) : (
              <td colSpan={8} className="failure">
                {run.failure}
              </td>
            )}
          </tr>
        ))}
        {ceiling && (
          <tr className="muted">
            <th scope="row">The whole history, if it fitted</th>
            <td colSpan={3}>100%</td>
            <td colSpan={2}>{shortCost(ceiling.cost, pricing)}</td>
            <td colSpan={3}>{shortCount(ceiling.inputTokens)}</td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

/** Whose words each set-up forgets. */
export function LossTable({ runs }: Evaluation): ReactElement {
  const placed = placedOf(runs);
  const speakers = SPEAKERS.filter((by) => placed.some(({ run }) => run.bySpeaker[by].needed > 0));
  return (
    <table className="losses" aria-label="Names lost">
      <thead>
        <tr>
          <th>Last said by</th>
          {speakers.map((by) => (
            <th key={by}>{SPEAKER_NAMES[by]}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {placed.map(({ run: { label, bySpeaker }, index }) => (
          <tr key={label}>
            <th scope="row">
              <Mark index={index} />
              {label}
            </th>
            {speakers.map((by) => {
              const { needed, held } = bySpeaker[by];
              return (
                <td key={by}>
                  {describeLost({ needed, held })}
                  <div className="loss-bar" aria-hidden>
                    <div style={{ width: `${(1 - held / needed) * 100}%` }} />
                  </div>
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
