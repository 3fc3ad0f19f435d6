import type { ReactElement, ReactNode } from "react";
import type { EvaluatedSession, Miss } from "../../lifecycle/workflows/evaluate/report.ts";
import { describeMissed, SPEAKER_NAMES } from "./figures.ts";

export interface MissTableProps {
  label: string;
  misses: Miss[];
  sessions: EvaluatedSession[];
  /** The window makes the turn that needed a fact, and the step that lost it, ways to them. */
  renderLink?: (miss: Miss, to: "turn" | "loss", text: string) => ReactNode;
}

export function MissTable({
  label,
  misses,
  sessions,
  renderLink = (_miss, _to, text) => text,
}: MissTableProps): ReactElement {
  return (
    <table className="misses" aria-label={`Misses of ${label}`}>
      <thead>
        <tr>
          <th>Needed in</th>
          <th>Name</th>
          <th>Last said by</th>
          <th>Lost by</th>
        </tr>
      </thead>
      <tbody>
        {misses.map((miss, index) => {
          const { fact, kind, session, turn, said, lost } = miss;
          return (
            <tr key={index}>
              <td>
                {kind === "pin" || kind === "question" ? `A ${kind}` : renderLink(miss, "turn", `Turn ${turn}`)}
                {sessions.length > 1 && <div className="muted">{sessions[session]?.title}</div>}
              </td>
              <td>
                <code>{fact}</code>
              </td>
              <td>
                {SPEAKER_NAMES[said.by]}, {said.turn === 0 ? "imported" : `turn ${said.turn}`}
              </td>
              <td>
                {renderLink(miss, "loss", describeMissed(miss))} <span className="muted">{lost.cause}.</span>
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
