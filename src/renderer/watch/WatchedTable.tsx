import type { ReactElement } from "react";
import { describeCost } from "../../lifecycle/domain/totals.ts";
import { describeRuns, type Grouped } from "../../lifecycle/domain/turn/cron-runs.ts";
import { formatCount, formatTime } from "../../lifecycle/support/basics.ts";
import type { SessionRow } from "../../lifecycle/workflows/watch/session-watch.ts";
import { FindingLinks, Link } from "../health/SessionLinks.tsx";

export function WatchedTable({ stateDir, rows }: { stateDir: string; rows: SessionRow[] }): ReactElement {
  return (
    <table aria-label="Watched sessions">
      <thead>
        <tr>
          {["Session", "Last active", "Turns", "Compactions", "Cost", "Findings"].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <Row key={`${row.agent} ${row.sessionId}`} stateDir={stateDir} row={row} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ stateDir, row }: { stateDir: string; row: Grouped<SessionRow> }): ReactElement {
  const { sessionId, key, agent, lastActiveAt, isRunning, read, problem } = row;
  const [file, name] = [{ path: stateDir, session: sessionId }, key || `${agent}/${sessionId}`];
  const note = problem ?? read?.warnings[0];
  return (
    <tr>
      <th scope="row" aria-label={name}>
        <Link file={file} title={`Session ${sessionId}`}>
          <span className="session-name">
            <span className="clip">{name}</span>
            <small className="clip muted">{[read?.title, describeRuns(row)].filter(Boolean).join(" · ")}</small>
          </span>
        </Link>
      </th>
      <td>{isRunning ? <span className="badge tone-info">running</span> : formatTime(lastActiveAt)}</td>
      <td>{read ? formatCount(read.turns) : "–"}</td>
      <td>{read ? formatCount(read.compactions) : "–"}</td>
      <td>{read?.usage.requests ? describeCost(read.usage) : "–"}</td>
      <td>
        <FindingLinks file={file} findings={read?.findings ?? []} />
        {!problem && !read?.findings[0] && (
          <span className="muted">{read ? "None" : "Examined when it is next active"}</span>
        )}
        {note && (
          <div className="clip muted" title={note}>
            <small>{note}</small>
          </div>
        )}
      </td>
    </tr>
  );
}
