import type { ReactElement, ReactNode } from "react";
import type { Band, MapColumn } from "../../lifecycle/analysis/views/map/columns.ts";
import type { ViewLink } from "../../lifecycle/domain/views/link.ts";
import { MAP_SOURCES } from "../../lifecycle/domain/views/token-groups.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { meaningOf } from "../common/terms.ts";
import { useSettled } from "../common/use-settled.ts";
import { useConversation } from "../queries.ts";

const WIDTH = 320;
const GAP = 14;

const BLANKS: Record<NonNullable<MapColumn["blank"]>, string> = {
  running: "it is drawn when it has ended",
  replayed: "its reply came from the recording, so no model got anything",
  "not sent": "it ended before it reached the model",
  "no reply": "no call of the model is on record",
  "not captured": "no request was captured",
};

export function describeColumn({ turn, blank, reported }: MapColumn): string {
  const count = reported && `${formatCount(reported)} tokens in its last request`;
  const notes = [count, blank && BLANKS[blank]].filter(Boolean).join("; ");
  return notes ? `Turn ${turn}: ${notes}` : `Turn ${turn}`;
}

function sizeOf({ tokens, encrypted }: Band, { evidence }: MapColumn): string {
  return encrypted
    ? "encrypted, of unknown size"
    : `${evidence === "captured" ? "" : "about "}${plural(tokens, "token")}`;
}

interface Props {
  sessionId: string;
  column: MapColumn;
  band?: Band;
  /** Of what it is about, and of the room that it has. */
  x: number;
  room: number;
}

/** Says what is under the pointer. */
export function BandCard({ sessionId, column, band, x, room }: Props): ReactElement {
  const left = x + GAP + WIDTH < room ? x + GAP : Math.max(0, x - GAP - WIDTH);
  const row = band?.count === 1 ? band.place.row : undefined;
  return (
    <div className="band-card" role="tooltip" style={{ left, width: WIDTH }}>
      {band && (
        <>
          <strong className={`tone-${band.source}`}>
            <i className="swatch" />
            {MAP_SOURCES[band.source]}
          </strong>
          <span>
            {[band.count > 1 ? plural(band.count, "item") : band.role, sizeOf(band, column)]
              .filter(Boolean)
              .join(" · ")}
          </span>
          <q>{band.preview ?? (row && <Words sessionId={sessionId} row={row} />)}</q>
          <small className="muted">
            {band.source === "doubtful" ? `${column.doubt}.` : meaningOf(MAP_SOURCES[band.source])}
          </small>
        </>
      )}
      <small className="muted">{describeColumn(column)}</small>
    </div>
  );
}

/** Asked for only once the pointer rests. */
function Words({ sessionId, row }: { sessionId: string; row: NonNullable<ViewLink["row"]> }): ReactNode {
  const key = JSON.stringify(row);
  return useSettled(key) === key && <RowStart sessionId={sessionId} {...row} />;
}

function RowStart({ sessionId, list, id, index }: { sessionId: string } & NonNullable<ViewLink["row"]>): ReactNode {
  return useConversation(sessionId, "rows", { list, id, around: index, limit: 1 }).data?.rows[0]?.preview;
}
