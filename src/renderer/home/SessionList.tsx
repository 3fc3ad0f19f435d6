import { useState, type ReactElement } from "react";
import type { ScannedPage } from "../../lifecycle/app/scanned.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { Select } from "../common/fields.tsx";
import { Empty } from "../common/states.tsx";
import { act } from "../store.ts";
import { filterBy, useFilters } from "./filters.ts";
import { RuleTotals } from "./RuleTotals.tsx";
import { SessionTable, type SessionTableProps } from "./SessionTable.tsx";

const ORDERS = { worst: "The worst first", newest: "The newest first", dearest: "The dearest first" };

export function SessionFilters({ searched = "" }: { searched?: string }): ReactElement {
  const order = useFilters((filters) => filters.order);
  const [typed, setTyped] = useState(searched);
  const search = (text: string): void => act("readHome", { search: text.trim() || undefined });
  return (
    <>
      <input
        type="search"
        className="grow"
        aria-label="Search the sessions' text"
        placeholder="Search the text (Enter)"
        value={typed}
        onChange={({ target: { value } }) => {
          setTyped(value);
          if (value === "" && searched !== "") search(value);
        }}
        onKeyDown={({ key, nativeEvent }) => key === "Enter" && !nativeEvent.isComposing && search(typed)}
      />
      <Select
        label="Order"
        value={order}
        options={Object.keys(ORDERS) as (keyof typeof ORDERS)[]}
        nameOf={(each) => ORDERS[each]}
        onChange={(each) => filterBy({ order: each })}
      />
    </>
  );
}

export function SessionList(props: SessionTableProps): ReactElement {
  const { total, scanned, matching, rules, interrupted, search } = props.page;
  return (
    <section className="session-list" aria-label="Sessions and their findings">
      {interrupted && <p className="notice">The reading was cancelled. These are the sessions that it had read.</p>}
      <UnreadableList {...props.page} />
      {total > 0 ? (
        <SessionTable {...props} />
      ) : scanned > 0 ? (
        <Empty title="No session matches">Clear the search or the filters.</Empty>
      ) : (
        !interrupted && <Empty title="No sessions yet">Send your agent a message, or choose other folders.</Empty>
      )}
      <output className="muted">
        {matching < scanned && `${formatCount(matching)} of `}
        {plural(scanned, "session")}
        {search !== undefined && ` with “${search}”`}
      </output>
      <RuleTotals rules={rules} />
    </section>
  );
}

function UnreadableList({ unreadable, unreadableCount }: ScannedPage): ReactElement | false {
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
