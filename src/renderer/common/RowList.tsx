import { useEffect, useRef, useState, type ReactElement, type ReactNode } from "react";
import type { PageQuery, RowView } from "../../lifecycle/analysis/views/rows.ts";
import { searchPattern } from "../../lifecycle/domain/views/presence.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { CommandGroup } from "../commands/commands.ts";
import { useConversation } from "../queries.ts";
import { marked, SearchBox } from "../search/SearchBox.tsx";
import { useStore } from "../store.ts";
import "./rows.css";
import { RowDetail, type ListRef } from "./RowDetail.tsx";
import { WhenReady } from "./states.tsx";
import { meaningOf } from "./terms.ts";
import { LOADED_ROWS, VirtualRows } from "./VirtualRows.tsx";

const ROW_HEIGHT = 26;

interface Props extends ListRef {
  label: string;
  empty: string;
  /** Long lists open on their newest rows unless they are read from the top. */
  fromStart?: boolean;
  /** Whether an audit lists the instructions that were written anew. */
  unfolded?: boolean;
  heading?: ReactNode;
  /** `preview` is the row's, with the filter's matches marked. */
  renderRow?: (row: RowView, preview: ReactNode) => ReactNode;
}

/** The row that the user is at: by its `position` among the matches, or its index, `around`. */
interface Spot extends Pick<PageQuery, "offset" | "around" | "filter"> {
  position?: number;
  /** Whether that row opens. */
  opens?: boolean;
}

/** A searchable list from the recording. A row opens to its whole text, with the raw JSON a click away. */
export function RowList(props: Props): ReactElement {
  // Rows stay up while others load, but never in place of another list's.
  return <Rows key={`${props.sessionId} ${props.list} ${props.id}`} {...props} />;
}

function Rows({ label, empty, fromStart, unfolded, heading, renderRow = defaultRow, ...ref }: Props): ReactElement {
  const { sessionId, list, id } = ref;
  const link = useStore(({ selection: { row } }) => (row?.list === list && row.id === id ? row : undefined));
  const opening: Spot = link ? { around: link.index, opens: true } : { offset: fromStart ? 0 : undefined };
  const [spot, setSpot] = useState(opening);
  const [followed, setFollowed] = useState(link);
  if (link !== followed) {
    setFollowed(link);
    if (link) setSpot(opening);
  }
  const section = useRef<HTMLElement>(null);

  const { filter = "", offset, around, position } = spot;
  const [scrolled, setScrolled] = useState<{ from: Spot; offset: number }>();
  const scrolledTo = scrolled?.from === spot ? scrolled.offset : undefined;
  const range = { filter, offset: scrolledTo ?? offset, around, unfolded, limit: LOADED_ROWS };
  const loaded = useConversation(sessionId, "rows", { list, id, ...range }, { keepPrevious: true });
  const { total = 0, unfiltered = 0, offset: first = 0, rows = [] } = loaded.data ?? {};
  const aroundIndex = around !== undefined && around < 0 ? unfiltered + around : around;
  const current = position === undefined ? aroundIndex : rows[position - first]?.index;
  const isOnPage = scrolledTo === undefined && rows.some(({ index }) => index === current);
  const isFiltered = total < unfiltered;
  useEffect(() => {
    if (isOnPage) section.current?.querySelector(".current > summary")?.scrollIntoView({ block: "nearest" });
  }, [spot, isOnPage, isFiltered]);
  const isAtSpot = scrolledTo === undefined && loaded.state === "ready" && !loaded.isPrevious;
  const target = isOnPage ? first + rows.findIndex(({ index }) => index === current) : (offset ?? total - 1);

  function changeFilter(text: string): void {
    if (text.trim() !== "") return setSpot({ filter: text, offset: 0 });
    setSpot({ filter: text, around: current ?? rowBeingRead(section.current), opens: spot.opens });
  }
  const pattern = searchPattern(filter, "g");

  return (
    <section ref={section} className="rows" aria-label={label}>
      <header>
        <h3 className="clip">{label}</h3>
        {total > LOADED_ROWS && <span className="muted">{plural(total, "row")}</span>}
        <SearchBox
          label={`Filter ${label}`}
          placeholder="Filter"
          text={filter}
          total={total}
          position={position}
          onChange={changeFilter}
          onStep={(next) =>
            setSpot({ filter, offset: Math.max(0, next - LOADED_ROWS / 2), position: next, opens: true })
          }
        />
      </header>
      {heading}
      <WhenReady loaded={loaded}>
        {() =>
          rows.length === 0 ? (
            <p className="muted">{filter.trim() && unfiltered > 0 ? "Nothing matches." : empty}</p>
          ) : (
            <VirtualRows
              {...{ total, rows }}
              offset={first}
              rowHeight={ROW_HEIGHT}
              target={isAtSpot ? { position: target, cause: spot } : undefined}
              onNeed={(to) => setScrolled({ from: spot, offset: to })}
            >
              {(row, place) => (
                <Row
                  key={place}
                  {...ref}
                  row={row}
                  filter={filter}
                  current={row.index === current}
                  revealed={row.index === current && spot.opens === true}
                >
                  {renderRow(row, marked(row.preview, pattern))}
                </Row>
              )}
            </VirtualRows>
          )
        }
      </WhenReady>
    </section>
  );
}

/** The first row in view that is open or, failing that, the first in view. */
function rowBeingRead(section: HTMLElement | null): number | undefined {
  const top = section?.querySelector("header")?.getBoundingClientRect().bottom ?? 0;
  const inView = [...(section?.querySelectorAll<HTMLDetailsElement>(".row") ?? [])].filter((row) => {
    const box = row.getBoundingClientRect();
    return box.bottom > top && box.top < innerHeight;
  });
  const row = inView.find(({ open }) => open) ?? inView[0];
  return row && Number(row.dataset.index);
}

function defaultRow(row: RowView, preview: ReactNode): ReactNode {
  const { mark, markLabel = mark, role, note, tokens, estimated, encrypted, onWire } = row;
  return (
    <>
      <span className="row-mark">
        {mark && (
          <span className={`badge tone-${mark}`} title={meaningOf(markLabel ?? mark) ?? markLabel}>
            {markLabel}
          </span>
        )}
      </span>
      <span className="row-role" title={role}>
        {role.endsWith("Summary") ? "summary" : role}
      </span>
      <span className="row-text">{encrypted && !row.preview ? <i className="muted">encrypted</i> : preview}</span>
      {note && <span className="row-note">{note}</span>}
      {onWire && (
        <span className="badge tone-info" title="This request sent it. The server held the rest from earlier ones.">
          on the wire
        </span>
      )}
      {encrypted && (
        <span className="row-tokens" title="The provider counts it, and there is no text to count">
          unknown
        </span>
      )}
      {tokens !== undefined && (
        <span className="row-tokens" title={estimated ? "Tokens, estimated from its size" : "Tokens"}>
          {estimated && "about "}
          {formatCount(tokens)}
        </span>
      )}
    </>
  );
}

interface RowProps extends ListRef {
  row: RowView;
  filter: string;
  current: boolean;
  /** It opens when this turns true, and closes again when the user moves on. */
  revealed: boolean;
  children: ReactNode;
}

function Row({ row, current, revealed, children, ...detail }: RowProps): ReactElement {
  const showing = `${row.index} ${revealed}`;
  const [{ open, shown }, setState] = useState({ open: revealed, shown: showing });
  if (showing !== shown) setState({ open: revealed, shown: showing });
  return (
    <details
      className={current ? "row current" : "row"}
      data-mark={row.mark}
      data-index={row.index}
      open={open}
      onToggle={(event) => setState({ open: event.currentTarget.open, shown })}
    >
      <summary>{children}</summary>
      {open && (
        <CommandGroup value={undefined}>
          <RowDetail key={showing} {...detail} index={row.index} />
        </CommandGroup>
      )}
    </details>
  );
}
