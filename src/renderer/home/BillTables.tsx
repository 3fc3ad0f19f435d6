import type { ReactElement, ReactNode } from "react";
import type { BillGrouping } from "../../lifecycle/app/billing.ts";
import { CALL_KINDS, type CallKind } from "../../lifecycle/domain/calls.ts";
import type { Totals } from "../../lifecycle/domain/totals.ts";
import { formatCount, formatTime } from "../../lifecycle/support/basics.ts";
import type { UsageRow } from "../../lifecycle/workflows/usage/rows.ts";
import type { Request } from "../../preload/contract.ts";
import {
  cellsOf,
  describeResult,
  describeUnusedTools,
  labelOfPart,
  shareOf,
  USAGE_HEADINGS,
} from "../../report/usage.ts";
import { Empty, WhenReady } from "../common/states.tsx";
import { useOnce } from "../queries.ts";
import { Link } from "./SessionLinks.tsx";

type Asked = Request<"bill">;

interface Props {
  asked: Asked;
  totals: Totals;
}

const GROUPINGS: Record<BillGrouping, string> = {
  kind: "Kind",
  part: "Part",
  session: "Session",
  turn: "Turn",
  agent: "Agent",
  model: "Model",
  day: "Day",
};

export function BillTables({ by, ...props }: Props & { by: BillGrouping }): ReactElement {
  return <div className="usage">{by === "part" ? <Parts {...props} /> : <Rows key={by} {...props} by={by} />}</div>;
}

interface TableProps<Row> {
  by: BillGrouping;
  rows: Row[];
  totals: Totals;
  nameOf: (row: Row) => ReactNode;
}

function Table<Row extends Parameters<typeof cellsOf>[0]>({ by, rows, totals, nameOf }: TableProps<Row>): ReactElement {
  return (
    <table aria-label={`Usage by ${by}`}>
      <thead>
        <tr>
          {[GROUPINGS[by], ...USAGE_HEADINGS].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
          <td aria-hidden />
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            <th scope="row">{nameOf(row)}</th>
            {cellsOf(row, totals).map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
            <td aria-hidden>
              <i className="fill tone-info" style={{ width: `${100 * shareOf(row, totals)}%` }} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function linkTo({ key, title, file, turn, rootId }: UsageRow): ReactNode {
  const name = turn === undefined ? key : `Turn ${turn} of ${key}`;
  return !file ? (
    name
  ) : (
    <Link file={file} place={rootId === undefined ? undefined : { rootId, view: "request" }} title={file.path}>
      <span className="session-name">
        <span className="clip">{name}</span>
        {turn === undefined && <small className="clip muted">{title}</small>}
      </span>
    </Link>
  );
}

function Rows({ asked, totals, by }: Props & { by: Exclude<BillGrouping, "part"> }): ReactElement {
  const loaded = useOnce("billRows", { ...asked, by }, { keepPrevious: true });
  const nameOf = by === "kind" ? ({ key }: UsageRow): string => CALL_KINDS[key as CallKind] : linkTo;
  return (
    <WhenReady loaded={loaded}>
      {({ rows, total }) => (
        <>
          <Table {...{ by, rows, totals, nameOf }} />
          {total > rows.length && <p className="muted">{formatCount(total - rows.length)} more are left out.</p>}
        </>
      )}
    </WhenReady>
  );
}

function Parts({ asked, totals }: Props): ReactElement {
  // It reads every request, which is too much for each new turn of a live gateway.
  const loaded = useOnce("billParts", { ...asked, readAt: undefined });
  if (loaded.state === "loading") return <Empty title="Taking each request apart…" />;
  return (
    <WhenReady loaded={loaded}>
      {({ rows, results }) => (
        <>
          <p>{describeUnusedTools(rows)}</p>
          {results.length > 0 && (
            <details className="results">
              <summary>The dearest single results</summary>
              {results.map((result, index) => (
                <Link
                  key={index}
                  file={result.file}
                  place={{ rootId: result.rootId, view: "transcript" }}
                  title={result.text}
                >
                  <code className="clip grow">
                    {result.tool} {result.text}
                  </code>
                  <span className="muted">
                    {formatTime(result.at)}: {describeResult(result)}
                  </span>
                </Link>
              ))}
            </details>
          )}
          <Table by="part" {...{ rows, totals }} nameOf={labelOfPart} />
        </>
      )}
    </WhenReady>
  );
}
