import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useEffectEvent, useRef, type ReactElement, type ReactNode } from "react";

/** More than a screen shows of the lowest rows. */
export const LOADED_ROWS = 80;

interface Props<Row> {
  total: number;
  /** The rows at hand, from `offset` on. `onNeed` asks for others. */
  rows: Row[];
  offset?: number;
  onNeed?(offset: number): void;
  /** How many are loaded at a time. A list that is no longer is shown whole. */
  loaded?: number;
  /** A guess, until a row has been measured. */
  rowHeight: number;
  /** The list scrolls to `position` whenever either changes. */
  target?: { position: number; cause?: unknown };
  /** Makes it a table, whose rows the children are. */
  table?: { label: string; className?: string; head: ReactNode };
  children(row: Row, position: number): ReactNode;
}

function Frame({ table, children }: Pick<Props<unknown>, "table"> & { children: ReactNode }): ReactNode {
  return table ? (
    <table aria-label={table.label} className={table.className}>
      <thead>{table.head}</thead>
      {children}
    </table>
  ) : (
    children
  );
}

/** A list of any length. A long one scrolls, and has only the rows in view on the page. */
export function VirtualRows<Row>(props: Props<Row>): ReactNode {
  const { total, rows, loaded = LOADED_ROWS, table, children } = props;
  if (total > loaded) return <Scrolling {...props} />;
  return <Frame table={table}>{table ? <tbody>{rows.map(children)}</tbody> : rows.map(children)}</Frame>;
}

function Scrolling<Row>(props: Props<Row>): ReactElement {
  const { total, rows, offset = 0, onNeed, loaded = LOADED_ROWS, rowHeight, target, table, children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    initialOffset: (target?.position ?? 0) * rowHeight,
    overscan: Math.floor(loaded / 10),
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();
  const [first, last] = [items[0], items.at(-1)];

  const load = useEffectEvent((from?: number, to = 0) => {
    if (from !== undefined && (from < offset || to >= offset + rows.length))
      onNeed?.(Math.max(0, from - Math.floor((loaded - (to - from)) / 2)));
  });
  useEffect(() => load(first?.index, last?.index), [first?.index, last?.index]);
  const { position, cause } = target ?? {};
  useEffect(() => {
    if (position !== undefined) virtualizer.scrollToIndex(position, { align: "center" });
  }, [virtualizer, position, cause]);

  const Group = table ? "tbody" : "div";
  const gap = (height = 0): ReactElement => (
    <Group aria-hidden style={table ? undefined : { height }}>
      {table && <tr style={{ height }} />}
    </Group>
  );
  return (
    <div ref={scroller} className="virtual-rows" tabIndex={0}>
      <Frame table={table}>
        {gap(first?.start)}
        {items.map(({ index, size }) => {
          const row = rows[index - offset];
          return (
            <Group key={index} ref={virtualizer.measureElement} data-index={index}>
              {row === undefined ? (
                table ? (
                  <tr style={{ height: size }} />
                ) : (
                  <div style={{ height: size }} />
                )
              ) : (
                children(row, index)
              )}
            </Group>
          );
        })}
        {gap(virtualizer.getTotalSize() - (last?.end ?? 0))}
      </Frame>
    </div>
  );
}
