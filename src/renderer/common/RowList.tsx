import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState, type ReactElement, type ReactNode } from "react";
import type { ListName } from "../../lifecycle/analysis/list-names.ts";
import type { RowView } from "../../lifecycle/analysis/rows.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { act, update, useStore } from "../store.ts";
import { IconButton, Segments } from "./fields.tsx";
import "./rows.css";
import { WhenReady } from "./states.tsx";
import { dataOf, useQuery } from "./use-query.ts";

const PAGE_SIZE = 100;

interface ListRef {
  sessionId: string;
  list: ListName;
  id: number;
}

interface Props extends ListRef {
  label: string;
  empty: string;
  /** Long lists open on their newest rows unless they are read from the top. */
  fromStart?: boolean;
  heading?: ReactNode;
  renderRow?: (row: RowView) => ReactNode;
}

/** A paged, searchable list from the recording. A row opens to its whole text, with the raw JSON a click away. */
export function RowList(props: Props): ReactElement {
  return <PagedRows key={`${props.list} ${props.id}`} {...props} />;
}

function PagedRows({
  sessionId,
  list,
  id,
  label,
  empty,
  fromStart,
  heading,
  renderRow = defaultRow,
}: Props): ReactElement {
  const firstOffset = fromStart ? 0 : undefined;
  const [filter, setFilter] = useState("");
  const [offset, setOffset] = useState(firstOffset);
  const loaded = useQuery(sessionId, "rows", { list, id, filter, offset, limit: PAGE_SIZE });
  const page = dataOf(loaded);

  return (
    <section className="rows" aria-label={label}>
      <header>
        <h3>{label}</h3>
        {page && page.total > PAGE_SIZE && (
          <span className="pager">
            <IconButton
              icon={ChevronLeft}
              label="Earlier rows"
              disabled={page.offset === 0}
              onClick={() => setOffset(page.offset - PAGE_SIZE)}
            />
            {formatCount(page.offset + 1)}–{formatCount(page.offset + page.rows.length)} of {formatCount(page.total)}
            <IconButton
              icon={ChevronRight}
              label="Later rows"
              disabled={page.offset + PAGE_SIZE >= page.total}
              onClick={() => setOffset(page.offset + PAGE_SIZE)}
            />
          </span>
        )}
        <input
          type="search"
          aria-label={`Filter ${label}`}
          placeholder="Filter"
          value={filter}
          onChange={(event) => {
            setFilter(event.target.value);
            setOffset(firstOffset);
          }}
        />
      </header>
      {heading}
      <WhenReady loaded={loaded}>
        {({ rows }) =>
          rows.length === 0 ? (
            <p className="muted">{filter ? "Nothing matches." : empty}</p>
          ) : (
            rows.map((row) => (
              <Row key={row.index} sessionId={sessionId} list={list} id={id} row={row}>
                {renderRow(row)}
              </Row>
            ))
          )
        }
      </WhenReady>
    </section>
  );
}

function defaultRow({ mark, markLabel = mark, role, preview, note, tokens }: RowView): ReactNode {
  return (
    <>
      <span className="row-mark">{mark && <span className={`badge tone-${mark}`}>{markLabel}</span>}</span>
      <span className="row-role">{role}</span>
      <span className="row-text">{preview}</span>
      {note && <span className="row-note">{note}</span>}
      {tokens !== undefined && <span className="row-tokens">{formatCount(tokens)}</span>}
    </>
  );
}

function Row({ row, children, ...ref }: ListRef & { row: RowView; children: ReactNode }): ReactElement {
  const [open, setOpen] = useState(false);
  return (
    <details className="row" data-mark={row.mark} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{children}</summary>
      {open && <RowDetail {...ref} index={row.index} />}
    </details>
  );
}

function pinSelection(): void {
  const text = getSelection()?.toString().trim();
  const current = useStore.getState().desk?.current;
  if (!text) update({ error: "Select some text first, then pin it." });
  else if (current) act("setPins", { sessionId: current.id, pins: [...current.pins, text] });
}

function RowDetail({ sessionId, list, id, index }: ListRef & { index: number }): ReactElement {
  const [view, setView] = useState<"Text" | "JSON">(list === "protocol" ? "JSON" : "Text");
  const loaded = useQuery(sessionId, "row", { list, id, index });
  return (
    <div className="row-detail">
      <div className="bar">
        <Segments label="View" value={view} options={["Text", "JSON"]} onChange={setView} />
        <button type="button" onClick={pinSelection}>
          Pin selected text
        </button>
      </div>
      <WhenReady loaded={loaded}>
        {(detail) => (
          <div className="side-by-side">
            <pre>{view === "JSON" ? detail?.json : detail?.text}</pre>
            {view === "Text" && detail?.textAfter && <pre>{detail.textAfter}</pre>}
          </div>
        )}
      </WhenReady>
    </div>
  );
}
