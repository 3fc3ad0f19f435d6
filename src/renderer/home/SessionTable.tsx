import type { ReactElement } from "react";
import type { ScannedPage } from "../../lifecycle/app/scanned.ts";
import { describeCost } from "../../lifecycle/domain/totals.ts";
import { describeRuns, type Grouped } from "../../lifecycle/domain/turn/cron-runs.ts";
import { searchPattern } from "../../lifecycle/domain/views/presence.ts";
import { formatCount, formatShare, formatTime, plural } from "../../lifecycle/support/basics.ts";
import { formatBytes } from "../../lifecycle/support/bytes.ts";
import { fileOf, type ScannedSession } from "../../lifecycle/workflows/scan/scanned.ts";
import { VirtualRows } from "../common/VirtualRows.tsx";
import { distinctEndings, nameOf } from "../files/paths.ts";
import { marked } from "../search/SearchBox.tsx";
import { FindingLinks, Link } from "./SessionLinks.tsx";

export interface SessionTableProps {
  page: ScannedPage;
  /** The ids of the sessions in which a turn runs. */
  running: string[];
  onNeed(offset: number): void;
}

export function SessionTable({
  page: { total, rows, offset, search },
  running,
  onNeed,
}: SessionTableProps): ReactElement {
  const headings = [
    "Session",
    "Last active",
    "Turns",
    "Size",
    "Compactions",
    "Cache hits",
    "Cost",
    search ? "Matches and findings" : "Findings",
  ];
  const head = (
    <tr>
      {headings.map((heading) => (
        <th key={heading}>{heading}</th>
      ))}
    </tr>
  );
  /** Enough of its path to tell it from another file of that name. */
  const placeOf = ({ path }: ScannedSession): string =>
    distinctEndings([path, ...rows.flatMap((other) => (nameOf(other.path) === nameOf(path) ? other.path : []))])[0] ??
    path;
  return (
    <VirtualRows {...{ total, rows, offset, onNeed }} rowHeight={46} table={{ label: "Sessions", head }}>
      {(row) => (
        <Row
          key={`${row.path} ${row.session}`}
          {...{ row, search }}
          place={row.key ?? placeOf(row)}
          isRunning={running.includes(row.session)}
        />
      )}
    </VirtualRows>
  );
}

interface RowProps {
  row: Grouped<ScannedSession>;
  search?: string;
  place: string;
  isRunning: boolean;
}

function Row({ row, search, place: where, isRunning }: RowProps): ReactElement {
  const pattern = searchPattern(search ?? "", "g");
  const { path, key, agent, title, pairedWith, copies = [], findings, matches = [], warnings, cacheHitRate } = row;
  const about = [
    where,
    pairedWith.length > 0 && plural(pairedWith.length, "rollout"),
    key === undefined && agent,
    describeRuns(row),
  ];
  const files = [path, ...pairedWith.map((each) => `With ${each}`), ...copies.map((each) => `Also in ${each}`)];
  return (
    <tr>
      <th scope="row" aria-label={title || row.session}>
        <Link file={fileOf(row)} place={(matches[0] ?? findings[0])?.place} title={files.join("\n")}>
          <span className="session-name">
            <span className="clip">{title || row.session}</span>
            <small className="clip muted">{about.filter(Boolean).join(" · ")}</small>
          </span>
        </Link>
      </th>
      <td>{isRunning ? <span className="badge tone-info">running</span> : formatTime(row.lastActiveAt)}</td>
      <td>{formatCount(row.turns)}</td>
      <td>{formatBytes(row.bytes)}</td>
      <td>{formatCount(row.compactions)}</td>
      <td>{cacheHitRate === null ? "–" : formatShare(cacheHitRate)}</td>
      <td>{row.usage.requests > 0 ? describeCost(row.usage) : "–"}</td>
      <td>
        {matches.map(({ turn, role, preview, place }, index) => (
          <Link key={index} file={fileOf(row)} place={{ ...place, phrase: search }} title={preview}>
            <span className="evidence">
              <span className="badge">{turn ? `${role}, turn ${turn}` : role}</span> {marked(preview, pattern)}
            </span>
          </Link>
        ))}
        <FindingLinks file={fileOf(row)} findings={findings} />
        {findings.length + matches.length === 0 && <span className="muted">None</span>}
        {warnings[0] && (
          <div className="clip muted" title={warnings.join("\n")}>
            <small>{warnings[0]}</small>
          </div>
        )}
      </td>
    </tr>
  );
}
