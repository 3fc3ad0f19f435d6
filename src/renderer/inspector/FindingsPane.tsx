import type { ReactElement } from "react";
import type { Examination } from "../../lifecycle/analysis/examination.ts";
import { coverageOf } from "../../lifecycle/analysis/findings/coverage.ts";
import type { Finding } from "../../lifecycle/analysis/findings/finding.ts";
import type { RuleReport } from "../../lifecycle/analysis/findings/rule.ts";
import { BLAMES, worstOf } from "../../lifecycle/domain/views/blame.ts";
import { describeHarm } from "../../lifecycle/domain/views/cost.ts";
import type { ViewLink } from "../../lifecycle/domain/views/link.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import { Button } from "../common/buttons.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import type { Loaded } from "../queries.ts";
import { act, show, useStore } from "../store.ts";
import type { Pane } from "./pane.ts";

const TARGETS: Record<ViewLink["view"], string> = {
  step: "the step",
  context: "the assembly",
  instructions: "the instructions",
  request: "the request",
  "request-diff": "the cache break",
  transcript: "the message",
  compaction: "the compaction",
  pins: "the pin",
};

export function describeLink({ place, turn }: Finding): string {
  const target = place.view === "context" && place.row ? "the message" : TARGETS[place.view];
  return `Show ${target}${turn ? ` ${place.view === "compaction" ? "at" : "in"} turn ${turn}` : ""}`;
}

function FindingsPane({
  status: { id: sessionId, setup },
  loaded,
}: {
  status: SessionStatus;
  loaded: Loaded<Examination>;
}): ReactElement {
  const { mutedRules: muted } = setup;
  const mute = (rule: string, isMuted: boolean): void => act("mute", { sessionId, rule, isMuted });
  return (
    <>
      <WhenReady loaded={loaded}>
        {({ findings, rules, examined, turns }) =>
          !findings || !rules ? (
            <Empty title={`Examining ${plural(turns, "turn")}…`}>
              <progress aria-label="Turns examined" value={examined} max={turns} />
            </Empty>
          ) : (
            <>
              <RuleCoverage rules={rules} />
              {findings.length === 0 && (
                <Empty title="No findings">
                  Each turn is checked as it runs. A fault in the engine, the projection or Codex is named here, with
                  what to change.
                </Empty>
              )}
              {findings.map((finding, index) => (
                <FindingCard key={index} finding={finding} onMute={() => mute(finding.rule, true)} />
              ))}
            </>
          )
        }
      </WhenReady>
      {muted.length > 0 && (
        <p className="bar muted">
          Muted:
          {muted.map((rule) => (
            <Button key={rule} label={`Unmute ${rule}`} run={() => mute(rule, false)} />
          ))}
        </p>
      )}
    </>
  );
}

export function RuleCoverage({ rules }: { rules: RuleReport[] }): ReactElement {
  const { summary, failures, gaps } = coverageOf(rules);
  return (
    <section className="coverage" aria-label="Rules">
      {gaps.length === 0 ? (
        <p className="muted">{summary}</p>
      ) : (
        <details className="muted">
          <summary>{summary}</summary>
          {gaps.map((gap) => (
            <p key={gap}>{gap}</p>
          ))}
        </details>
      )}
      {failures.map((failure) => (
        <p key={failure} className="notice">
          {failure}
        </p>
      ))}
    </section>
  );
}

function FindingCard({ finding, onMute }: { finding: Finding; onMute: () => void }): ReactElement {
  const { rule, severity, blame, message, evidence, fix, place, count, causedBy, engine, cost } = finding;
  const notes = [causedBy && `because of ${causedBy}`, BLAMES[blame], count > 1 && plural(count, "time"), engine];
  return (
    <section className={`finding tone-${severity}${causedBy ? " effect" : ""}`} aria-label={rule}>
      <div className="bar">
        <span className="badge">{severity}</span>
        <h3>{rule}</h3>
        <strong>{describeHarm(cost)}</strong>
        <span className="muted">{notes.filter(Boolean).join(" · ")}</span>
      </div>
      <p>{message}</p>
      {evidence && (
        <ul className="muted">
          {evidence.map((line, index) => (
            <li key={index}>{line}</li>
          ))}
        </ul>
      )}
      <p className="muted">{fix}</p>
      <div className="bar">
        <Button label={describeLink(finding)} group={rule} className="link" run={() => show(place)} />
        <Button label={`Mute ${rule}`} className="link quiet" aria-label={`Mute ${rule}`} run={onMute}>
          Mute
        </Button>
      </div>
    </section>
  );
}

/** How many findings an entry has, or the whole session, in the colour of the worst. */
export function FindingsBadge({ rootId }: { rootId?: number }): ReactElement | undefined {
  const all = useStore((state) => state.findings);
  const findings = all.filter(({ rootIds }) => rootId === undefined || rootIds.includes(rootId));
  const worst = worstOf(findings);
  return (
    worst && (
      <span className={`badge tone-${worst.severity}`} title={findings.map(({ rule }) => rule).join(", ")}>
        {rootId === undefined ? findings.length : plural(findings.length, "finding")}
      </span>
    )
  );
}

export const findingsPane: Pane = {
  id: "findings",
  title: "Findings",
  about: "Everything that the rules found wrong, with what to change",
  findable: true,
  Badge: () => <FindingsBadge />,
  View: ({ status, findings }) => <FindingsPane status={status} loaded={findings} />,
};
