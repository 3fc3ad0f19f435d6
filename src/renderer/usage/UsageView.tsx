import { useEffect, type ReactElement } from "react";
import type { BillPage } from "../../lifecycle/app/billing.ts";
import { HEALTH } from "../../lifecycle/app/state.ts";
import { groundsOf } from "../../lifecycle/domain/totals.ts";
import { formatTime } from "../../lifecycle/support/basics.ts";
import { parseTime } from "../../lifecycle/support/dates.ts";
import { describeEffect } from "../../report/usage.ts";
import { Button } from "../common/buttons.tsx";
import { Select } from "../common/fields.tsx";
import { Empty, ErrorNotice, WhenReady } from "../common/states.tsx";
import { chooseFolders } from "../health/filters.ts";
import { Figures } from "../inspector/Figures.tsx";
import { useLive, useOnce } from "../queries.ts";
import { act } from "../store.ts";
import { BillChart } from "./BillChart.tsx";
import { BillTables, type Asked } from "./BillTables.tsx";
import { ALL_TIME, choose, useChoices } from "./choices.ts";
import { figuresOf, Unseen } from "./figures.tsx";
import "./usage.css";

const PERIODS: Record<string, string | undefined> = {
  [ALL_TIME]: undefined,
  "Last 24 hours": "24h",
  "Last 7 days": "7d",
  "Last 30 days": "30d",
};

const read = (): void => act("readBill", undefined);

/** Where every token and dollar went, in the folders that Health scans. */
export function UsageView(): ReactElement {
  const { folders = [], progress, problem, readAt } = useLive(HEALTH, "billing", undefined).data ?? {};
  const named = folders.join(", ");
  useEffect(() => void (named && read()), [named]);
  return (
    <section className="usage" aria-label="Usage">
      <div className="bar scan-bar">
        <h1>Usage</h1>
        <span className="clip muted">{named}</span>
        <span className="grow" />
        {progress && <progress aria-label="Reading" value={progress.total > 0 ? progress.share : undefined} />}
        <Button label="Choose folders…" run={() => void chooseFolders()} />
        <Button label="Refresh" disabled={progress !== undefined} run={read} />
      </div>
      {problem && <ErrorNotice>{problem}</ErrorNotice>}
      {readAt ? <Read readAt={readAt} /> : !problem && <Empty title="Adding up the bill…" />}
    </section>
  );
}

function Read({ readAt }: { readAt: number }): ReactElement {
  const { spans, agent } = useChoices();
  const { since, until } = spans.at(-1) ?? {};
  const asked = { since, until, agents: agent ? [agent] : [], readAt };
  const loaded = useOnce("bill", asked, { keepPrevious: true });
  return <WhenReady loaded={loaded}>{(page) => page && <Page page={page} asked={asked} />}</WhenReady>;
}

function Page({ page, asked }: { page: BillPage; asked: Asked }): ReactElement {
  const { totals, agents, changes, unseen } = page;
  const { spans, agent } = useChoices();
  return (
    <>
      <div className="bar">
        <Select
          label="Period"
          value={spans[0]?.name ?? ALL_TIME}
          options={Object.keys(PERIODS)}
          onChange={(name) => choose({ spans: [{ name, since: parseTime(PERIODS[name] ?? "", "start") }] })}
        />
        <Select
          label="Agent"
          value={agent}
          options={[...new Set(["", agent, ...agents])]}
          nameOf={(name) => name || "All agents"}
          onChange={(name) => choose({ agent: name })}
        />
        {spans.length > 1 && (
          <>
            <strong>{spans.at(-1)?.name}</strong>
            <Button label="Zoom out" run={() => choose({ spans: spans.slice(0, -1) })} />
          </>
        )}
      </div>
      {totals.requests === 0 ? (
        <Empty title="No model call was found">Choose another period, or other folders.</Empty>
      ) : (
        <>
          <Figures figures={figuresOf(totals)} />
          <BillChart {...page} />
          <p className="muted">{groundsOf(totals)}</p>
        </>
      )}
      <Unseen sentences={unseen} />
      {changes.length > 0 && (
        <ol className="changes" aria-label="Changes">
          {changes.map((change, index) => (
            <li key={index}>
              <span className="badge">{index + 1}</span> {formatTime(change.at)}: {change.description}.{" "}
              <span className="muted">{describeEffect(change)}</span>
            </li>
          ))}
        </ol>
      )}
      {totals.requests > 0 && <BillTables asked={asked} totals={totals} />}
    </>
  );
}
