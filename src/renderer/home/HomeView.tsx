import { useEffect, useState, type ReactElement } from "react";
import type { BillGrouping } from "../../lifecycle/app/billing.ts";
import type { HomeStatus } from "../../lifecycle/app/home.ts";
import { HOME, WATCH } from "../../lifecycle/app/state.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { parseTime } from "../../lifecycle/support/dates.ts";
import { call } from "../api.ts";
import { Button } from "../common/buttons.tsx";
import { Segments, Select } from "../common/fields.tsx";
import { Empty, ErrorNotice, Loading } from "../common/states.tsx";
import { LOADED_ROWS } from "../common/VirtualRows.tsx";
import { useLive, useOnce } from "../queries.ts";
import { act, useStore } from "../store.ts";
import { Bill } from "./Bill.tsx";
import { BillTables } from "./BillTables.tsx";
import { Causes } from "./Causes.tsx";
import { ALL, ALL_TIME, clearFilters, filterBy, useFilters, useScope } from "./filters.ts";
import { Layers } from "./Layers.tsx";
import { SessionFilters, SessionList } from "./SessionList.tsx";
import "./home.css";

const PERIODS: Record<string, string | undefined> = {
  [ALL_TIME]: undefined,
  "Last 24 hours": "24h",
  "Last 7 days": "7d",
  "Last 30 days": "30d",
};

const GROUPINGS: Record<BillGrouping, string> = {
  session: "Sessions",
  turn: "Turns",
  kind: "Kinds",
  part: "Parts",
  agent: "Agents",
  model: "Models",
  day: "Days",
};

/** The user's own folders, live: what to act on, the bill, and each session with its cost. */
export function HomeView(): ReactElement {
  const status = useLive(HOME, "home", undefined).data;
  const watch = useLive(WATCH, "watchSummary", undefined).data;
  const changes = watch?.changes;
  useEffect(() => void (useFilters.getState().isUnwatched || call("startWatching", undefined)), []);
  useEffect(() => void (changes === undefined || call("catchUp", undefined)), [changes]);
  return (
    <section className="home" aria-label="My OpenClaw">
      {status && <FolderBar {...status} isWatched={watch?.isOn ?? false} />}
      {watch?.problems.map((problem) => (
        <ErrorNotice key={problem}>{problem}</ErrorNotice>
      ))}
      {watch && watch.layers.length > 0 && <Layers layers={watch.layers} />}
      {status?.problem ? (
        <Empty title="Nothing was read">{status.problem}</Empty>
      ) : status?.readAt ? (
        <Contents readAt={status.readAt} running={watch?.running ?? []} />
      ) : (
        <Empty title="Reading your sessions…">They are only read, and nothing leaves this machine.</Empty>
      )}
    </section>
  );
}

function setFolders(folders: string[]): void {
  clearFilters();
  filterBy({ isUnwatched: false });
  act("setFolders", { folders });
}

async function chooseFolders(): Promise<void> {
  const folders = await call("choosePaths", { title: "Choose the folders to read", of: "folder", several: true });
  if (folders.length > 0) setFolders(folders);
}

function FolderBar({ folders, isChosen, progress, isWatched }: HomeStatus & { isWatched: boolean }): ReactElement {
  const hasGateway = useStore((state) => state.app?.hasGateway);
  function toggleWatch(): void {
    filterBy({ isUnwatched: isWatched });
    act(isWatched ? "stopWatching" : "startWatching", undefined);
  }
  return (
    <div className="bar folder-bar">
      <h1>My OpenClaw</h1>
      <span className="clip muted" title={folders.join("\n")}>
        {folders.join(", ")}
      </span>
      {isChosen && <Button label="Use the usual folders" className="link" run={() => setFolders([])} />}
      <span className="grow" />
      {progress ? (
        <>
          <span className="muted">
            {progress.total > 0 && `${formatCount(progress.done)} of ${plural(progress.total, "file")}`}
          </span>
          <progress aria-label="Reading" value={progress.total > 0 ? progress.share : undefined} />
          <Button label="Cancel" run={() => act("cancelReading", undefined)} />
        </>
      ) : (
        <Button label="Refresh" run={() => act("readHome", {})} />
      )}
      {hasGateway && <Button label={isWatched ? "Stop watching" : "Start watching"} run={toggleWatch} />}
      <Button label="Choose folders…" run={() => void chooseFolders()} />
    </div>
  );
}

function FilterBar({ agents }: { agents: string[] }): ReactElement {
  const { spans, agent, rule } = useFilters();
  return (
    <div className="bar">
      <Select
        label="Period"
        value={spans[0]?.name ?? ALL_TIME}
        options={Object.keys(PERIODS)}
        onChange={(name) => filterBy({ spans: [{ name, since: parseTime(PERIODS[name] ?? "", "start") }] })}
      />
      <Select
        label="Agent"
        value={agent}
        options={[...new Set([ALL, agent, ...agents])]}
        nameOf={(name) => name || "All agents"}
        onChange={(name) => filterBy({ agent: name })}
      />
      {spans.length > 1 && (
        <>
          <strong>{spans.at(-1)?.name}</strong>
          <Button label="Zoom out" run={() => filterBy({ spans: spans.slice(0, -1) })} />
        </>
      )}
      {(agent || rule || spans.at(-1)?.since !== undefined) && (
        <Button label="Clear the filters" className="link" run={clearFilters} />
      )}
    </div>
  );
}

function Contents({ readAt, running }: { readAt: number; running: string[] }): ReactElement {
  const { rule, order, by } = useFilters();
  const scope = useScope(readAt);
  const asked = { ...scope, rules: rule === ALL ? [] : [rule], order };
  const list = JSON.stringify({ ...asked, readAt: undefined });
  const [scrolled, setScrolled] = useState({ list, offset: 0 });
  const range = { offset: scrolled.list === list ? scrolled.offset : 0, limit: LOADED_ROWS };
  const page = useOnce("scannedSessions", { ...asked, ...range }, { keepPrevious: true }).data;
  const bill = useOnce("bill", scope, { keepPrevious: true }).data;
  if (!page) return <Loading />;
  return (
    <>
      <FilterBar agents={page.agents} />
      <Causes causes={page.causes} />
      {bill && bill.totals.requests > 0 && <Bill page={bill} />}
      <div className="bar">
        <Segments
          label="List"
          value={by}
          options={Object.keys(GROUPINGS) as BillGrouping[]}
          nameOf={(each) => GROUPINGS[each]}
          onChange={(each) => filterBy({ by: each })}
        />
        {by === "session" && <SessionFilters key={page.search} searched={page.search} />}
      </div>
      {by === "session" ? (
        <SessionList key={list} {...{ page, running }} onNeed={(offset) => setScrolled({ list, offset })} />
      ) : (
        bill && <BillTables asked={scope} totals={bill.totals} by={by} />
      )}
    </>
  );
}
