import type { ReactElement } from "react";
import type { Examination } from "../../lifecycle/analysis/examination.ts";
import type { Overview } from "../../lifecycle/analysis/views/overview.ts";
import { describeHarm } from "../../lifecycle/domain/views/cost.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import { Button } from "../common/buttons.tsx";
import { WhenReady } from "../common/states.tsx";
import { describeLink, RuleCoverage } from "../inspector/FindingsPane.tsx";
import type { Loaded } from "../queries.ts";
import { show, update } from "../store.ts";

const WORST_SHOWN = 4;

/** The worst findings, each with the way to its evidence. */
export function Problems({ loaded, failed }: { loaded: Loaded<Examination> } & Pick<Overview, "failed">): ReactElement {
  return (
    <section aria-label="What went wrong">
      <h2>What went wrong</h2>
      <WhenReady loaded={loaded}>
        {({ findings, rules, examined, turns }) =>
          !findings || !rules ? (
            <label className="bar muted">
              Turns examined <progress value={examined} max={turns} />
            </label>
          ) : (
            <>
              {findings.length === 0 && !failed && <p className="all-clear">Nothing that a rule can see.</p>}
              {findings.slice(0, WORST_SHOWN).map((finding, index) => (
                <p key={index} className={`problem tone-${finding.severity}`}>
                  <span className="badge" title={finding.rule}>
                    {finding.severity}
                  </span>
                  <span>
                    <strong>{describeHarm(finding.cost)}</strong> {finding.message}{" "}
                    <Button
                      label={describeLink(finding)}
                      group={finding.rule}
                      className="link"
                      run={() => show(finding.place)}
                    />
                  </span>
                </p>
              ))}
              {failed && <FailedTurns {...failed} />}
              <div className="bar problems-end">
                <RuleCoverage rules={rules} />
                {findings.length > 0 && (
                  <Button
                    label={
                      findings.length > WORST_SHOWN ? `All ${plural(findings.length, "finding")}` : "What to change"
                    }
                    className="link"
                    run={() => update({ tab: "findings" })}
                  />
                )}
              </div>
            </>
          )
        }
      </WhenReady>
    </section>
  );
}

function FailedTurns({ count, turn, rootId }: NonNullable<Overview["failed"]>): ReactElement {
  return (
    <p className="problem tone-error">
      <span className="badge">failed</span>
      <span>
        {count === 1 ? "One turn failed." : `${plural(count, "turn")} failed.`}{" "}
        <Button
          label={count === 1 ? `Show turn ${turn}` : `Show the last, turn ${turn}`}
          className="link"
          run={() => show({ rootId, view: "step" })}
        />
      </span>
    </p>
  );
}
