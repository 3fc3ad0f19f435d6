import { useState, type ReactElement } from "react";
import type { HealthPage, HealthStatus } from "../../lifecycle/app/health.ts";
import { HEALTH } from "../../lifecycle/app/state.ts";
import { formatCount, formatTime, plural } from "../../lifecycle/support/basics.ts";
import { parseTime } from "../../lifecycle/support/dates.ts";
import { Button } from "../common/buttons.tsx";
import { Select } from "../common/fields.tsx";
import { Pager } from "../common/Pager.tsx";
import { Empty, ErrorNotice, WhenReady } from "../common/states.tsx";
import { useLive } from "../queries.ts";
import { act } from "../store.ts";
import { Causes } from "./Causes.tsx";
import { ALL, chooseFolders, clearFilters, filterBy, setFolders, useFilters } from "./filters.ts";
import "./health.css";
import { RuleTotals } from "./RuleTotals.tsx";
import { SessionTable } from "./SessionTable.tsx";

const PAGE_SIZE = 50;

/** Every session in some folders, the worst first. */
export function HealthView(): ReactElement {
  const { rule, agent, from, to, offset } = useFilters();
  const query = {
    rules: rule === ALL ? [] : [rule],
    agents: agent === ALL ? [] : [agent],
    since: parseTime(from, "start"),
    until: parseTime(to, "end"),
    offset,
    limit: PAGE_SIZE,
  };
  const loaded = useLive(HEALTH, "health", query, { keepPrevious: true });
  return (
    <section className="health" aria-label="Health">
      <WhenReady loaded={loaded}>
        {(status) => (
          <>
            <ScanBar {...status} />
            {status.problem && <ErrorNotice>{status.problem}</ErrorNotice>}
            {status.page ? (
              <Results page={status.page} />
            ) : (
              <Empty title={status.progress ? "Scanning…" : "Which session went wrong?"}>
                A scan examines every OpenClaw session and Codex rollout in these folders, and lists the worst first. It
                only reads them.
              </Empty>
            )}
          </>
        )}
      </WhenReady>
    </section>
  );
}

function scan(search?: string): void {
  filterBy({});
  act("scan", { search });
}

function ScanBar({ folders, isChosen, progress, page }: HealthStatus): ReactElement {
  return (
    <div className="bar scan-bar">
      <h1>Health</h1>
      <span className="clip muted" title={folders.join("\n")}>
        {folders.join(", ")}
      </span>
      {isChosen && <Button label="Use the usual folders" className="link" run={() => setFolders([])} />}
      <span className="grow" />
      {progress && (
        <>
          <span className="muted">
            {progress.total > 0 ? `${formatCount(progress.done)} of ${plural(progress.total, "file")}` : "Listing…"}
          </span>
          <progress aria-label="Scanning" value={progress.total > 0 ? progress.share : undefined} />
          <Button label="Cancel" run={() => act("cancelScan", undefined)} />
        </>
      )}
      <Button label="Choose folders…" run={() => void chooseFolders()} />
      <Button label="Scan" className="primary" disabled={progress !== undefined} run={() => scan(page?.search)} />
    </div>
  );
}

function SearchField({ searched = "" }: { searched?: string }): ReactElement {
  const [typed, setTyped] = useState(searched);
  return (
    <input
      type="search"
      className="grow"
      aria-label="Search the sessions' text"
      placeholder="Search the text (Enter)"
      value={typed}
      onChange={({ target: { value } }) => {
        setTyped(value);
        if (value === "" && searched !== "") scan();
      }}
      onKeyDown={({ key, nativeEvent }) =>
        key === "Enter" && !nativeEvent.isComposing && scan(typed.trim() || undefined)
      }
    />
  );
}

function Results({ page }: { page: HealthPage }): ReactElement {
  const { total, scanned, rows, rules, causes, agents, read, interrupted, search, endedAt } = page;
  const { rule, agent, from, to, offset } = useFilters();
  const isFiltered = [rule, agent, from, to].some(Boolean);
  const count = total < scanned ? `${formatCount(total)} of ${plural(scanned, "session")}` : plural(total, "session");
  return (
    <>
      <div className="bar">
        <SearchField searched={search} />
        <Select
          label="Agent"
          value={agent}
          options={[...new Set([ALL, agent, ...agents])]}
          nameOf={(name) => name || "All agents"}
          onChange={(name) => filterBy({ agent: name })}
        />
        <label className="muted">
          Active from <input type="date" value={from} onChange={({ target }) => filterBy({ from: target.value })} />
        </label>
        <label className="muted">
          to <input type="date" value={to} onChange={({ target }) => filterBy({ to: target.value })} />
        </label>
        {isFiltered && <Button label="Clear the filters" run={clearFilters} />}
      </div>
      {interrupted && <p className="notice">The scan was cancelled. These are the sessions that it had read.</p>}
      <UnreadableList {...page} />
      <Causes causes={causes} />
      <RuleTotals rules={rules} />
      <div className="bar">
        <output className="grow muted">
          {count}
          {search !== undefined && ` with “${search}”`}. Scanned {formatTime(endedAt)}
          {read < scanned && `, when ${formatCount(read)} had changed`}.
        </output>
        <Pager of="sessions" {...{ offset, total }} pageSize={PAGE_SIZE} onChange={(at) => filterBy({ offset: at })} />
      </div>
      {rows.length > 0 ? (
        <SessionTable rows={rows} search={search} />
      ) : scanned > 0 ? (
        <Empty title="No session matches">Clear the search or the filters.</Empty>
      ) : (
        !interrupted && <Empty title="No sessions">Choose an OpenClaw state folder, a Codex home or any other.</Empty>
      )}
    </>
  );
}

function UnreadableList({ unreadable, unreadableCount }: HealthPage): ReactElement | false {
  const unlisted = unreadableCount - unreadable.length;
  return (
    unreadableCount > 0 && (
      <details className="notice">
        <summary>{formatCount(unreadableCount)} could not be read</summary>
        <pre tabIndex={0}>
          {unreadable.map(({ path, session, reason }) => `${path}${session ? ` (${session})` : ""}: ${reason}\n`)}
          {unlisted > 0 && `…and ${formatCount(unlisted)} more, which turnscope scan lists.`}
        </pre>
      </details>
    )
  );
}
