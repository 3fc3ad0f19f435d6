import type { ReactElement, ReactNode } from "react";
import type { EvaluatedSession, Miss, ScoredRun } from "../../lifecycle/workflows/evaluate/report.ts";
import { describeMissed, SPEAKER_NAMES } from "./figures.ts";

interface RowProps {
  miss: Miss;
  sessions: EvaluatedSession[];
  /** The window makes the turn that needed a fact, and the step that lost it, ways to them. */
  renderLink?: (to: "turn" | "loss", text: string) => ReactNode;
}

export const MISS_HEADINGS = (
  <tr>
    <th>Needed in</th>
    <th>Name</th>
    <th>Last said by</th>
    <th>Lost by</th>
  </tr>
);

export function MissRow({ miss, sessions, renderLink = (_to, text) => text }: RowProps): ReactElement {
  const { fact, kind, session, turn, said, lost } = miss;
  return (
    <tr>
      <td>
        {kind === "pin" || kind === "question" ? `A ${kind}` : renderLink("turn", `Turn ${turn}`)}
        {sessions.length > 1 && <div className="muted">{sessions[session]?.title}</div>}
      </td>
      <td>
        <code>{fact}</code>
      </td>
      <td>
        {SPEAKER_NAMES[said.by]}, {said.turn === 0 ? "imported" : `turn ${said.turn}`}
      </td>
      <td>
        {renderLink("loss", describeMissed(miss))} <span className="muted">{lost.cause}.</span>
      </td>
    </tr>
  );
}

export function MissTable({
  label,
  misses,
  sessions,
}: Pick<ScoredRun, "label" | "misses"> & Pick<RowProps, "sessions">): ReactElement {
  return (
    <table className="misses" aria-label={`Misses of ${label}`}>
      <thead>{MISS_HEADINGS}</thead>
      <tbody>
        {misses.map((miss, index) => (
          <MissRow key={index} {...{ miss, sessions }} />
        ))}
      </tbody>
    </table>
  );
}
