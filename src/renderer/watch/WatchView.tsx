import { useState, type ReactElement } from "react";
import { WATCH } from "../../lifecycle/app/state.ts";
import type { WatchSummary } from "../../lifecycle/app/watching.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import { choosePath } from "../api.ts";
import { Button } from "../common/buttons.tsx";
import { Select } from "../common/fields.tsx";
import { Pager } from "../common/Pager.tsx";
import { Empty, ErrorNotice, Loading, WhenReady } from "../common/states.tsx";
import { useLive } from "../queries.ts";
import { act } from "../store.ts";
import { Layers } from "./Layers.tsx";
import "./watch.css";
import { WatchedTable } from "./WatchedTable.tsx";

const PAGE_SIZE = 50;
const ALL = "";

/** A running OpenClaw's sessions, the most recently active first. */
export function WatchView(): ReactElement {
  return (
    <section className="health watch" aria-label="Watch OpenClaw">
      <WhenReady loaded={useLive(WATCH, "watchSummary", undefined)}>
        {(summary) => (
          <>
            <WatchBar {...summary} />
            {summary.problems.map((problem) => (
              <ErrorNotice key={problem}>{problem}</ErrorNotice>
            ))}
            {summary.isOn ? (
              <>
                <Layers layers={summary.layers} />
                <Sessions key={summary.stateDir} />
              </>
            ) : (
              <Empty title="Nothing is being watched">
                A watch shows the turns of your own OpenClaw as they happen, and tells you of a new error. It only reads
                the state folder, which is usually ~/.openclaw.
              </Empty>
            )}
          </>
        )}
      </WhenReady>
    </section>
  );
}

function WatchBar({ stateDir, isOn }: WatchSummary): ReactElement {
  return (
    <div className="bar scan-bar">
      <h1>Watch OpenClaw</h1>
      <span className="clip muted" title={stateDir}>
        {stateDir}
      </span>
      <span className="grow" />
      <Button
        label="Choose a state folder…"
        run={() =>
          void choosePath({ title: "Choose OpenClaw's state folder", of: "folder" }).then(
            (folder) => folder && act("startWatching", { folder }),
          )
        }
      />
      {isOn ? (
        <Button label="Stop watching" run={() => act("stopWatching", undefined)} />
      ) : (
        <Button label="Start watching" className="primary" run={() => act("startWatching", {})} />
      )}
    </div>
  );
}

function Sessions(): ReactElement {
  const [{ agent, offset }, setQuery] = useState({ agent: ALL, offset: 0 });
  const page = useLive(WATCH, "watchedSessions", { agent, offset, limit: PAGE_SIZE }, { keepPrevious: true }).data;
  if (!page) return <Loading />;
  const { stateDir, total, rows, agents } = page;
  return (
    <>
      <div className="bar">
        <Select
          label="Agent"
          value={agent}
          options={[...new Set([ALL, agent, ...agents])]}
          nameOf={(name) => name || "All agents"}
          onChange={(name) => setQuery({ agent: name, offset: 0 })}
        />
        <span className="grow muted">{plural(total, "session")}, the most recently active first</span>
        <Pager
          of="sessions"
          {...{ offset, total }}
          pageSize={PAGE_SIZE}
          onChange={(at) => setQuery({ agent, offset: at })}
        />
      </div>
      {rows.length > 0 ? (
        <WatchedTable stateDir={stateDir} rows={rows} />
      ) : (
        <Empty title="No sessions yet">Send your agent a message, and its session appears here.</Empty>
      )}
    </>
  );
}
