import type { ReactElement } from "react";
import type { BillPage } from "../../lifecycle/app/billing.ts";
import { CALL_KINDS, type CallKind } from "../../lifecycle/domain/calls.ts";
import { formatDollars } from "../../lifecycle/domain/pricing.ts";
import { describeCost, worthOf, type Totals } from "../../lifecycle/domain/totals.ts";
import { formatTime, plural } from "../../lifecycle/support/basics.ts";
import type { Bar, Bars } from "../../lifecycle/workflows/usage/bars.ts";
import { filterBy, useFilters } from "./filters.ts";

const KINDS = Object.keys(CALL_KINDS) as CallKind[];

function nameOf({ since }: Bar, unit: Bars["unit"]): string {
  const time = formatTime(since);
  return unit === "month" ? `${time.slice(0, 3)} ${time.slice(7, 11)}` : unit === "day" ? time.slice(0, 11) : time;
}

/** The bill over time, stacked by kind. A bar leads to its sessions. */
export function BillChart({ bars, unit, totals, changes }: BillPage): ReactElement {
  const spans = useFilters((filters) => filters.spans);
  const isPriced = worthOf(totals) > 0;
  const amountOf = (of?: Totals): number => (!of ? 0 : isPriced ? worthOf(of) : of.inputTokens + of.outputTokens);
  const highest = Math.max(0, ...bars.map((bar) => amountOf(bar.totals)));
  const describe = (of: Totals): string => (isPriced ? describeCost(of) : plural(amountOf(of), "token"));
  const open = (bar: Bar): void => {
    const span = { since: bar.since, until: bar.until, name: nameOf(bar, unit) };
    filterBy({ spans: bars.length > 1 || spans.length === 1 ? [...spans, span] : spans, by: "session" });
  };
  return (
    <figure className="bill-chart" aria-label={`Cost by ${unit}`}>
      <small className="muted">
        {isPriced ? formatDollars(highest) : plural(highest, "token")} in one {unit}
      </small>
      <div className="bars">
        {bars.map((bar) => {
          const kinds = KINDS.flatMap((kind) =>
            bar.kinds[kind] ? `${CALL_KINDS[kind]} ${describe(bar.kinds[kind])}` : [],
          );
          const label = `${nameOf(bar, unit)}: ${kinds.join(", ") || "nothing"}`;
          const marks = changes.flatMap(({ at }, index) => (at >= bar.since && at < bar.until ? index + 1 : []));
          return (
            <button
              key={bar.since}
              type="button"
              aria-label={label}
              title={label}
              disabled={kinds.length === 0}
              onClick={() => open(bar)}
            >
              {KINDS.map((kind) => (
                <i
                  key={kind}
                  className={`tone-call-${kind}`}
                  style={{ height: `${(100 * amountOf(bar.kinds[kind])) / highest}%` }}
                />
              ))}
              {marks.length > 0 && (
                <span className="mark">{marks.length > 1 ? `${marks[0]}–${marks.at(-1)}` : marks}</span>
              )}
            </button>
          );
        })}
      </div>
      <figcaption>
        <small className="muted">{bars[0] && nameOf(bars[0], unit)}</small>
        <span className="legend">
          {KINDS.filter((kind) => bars.some(({ kinds }) => kinds[kind])).map((kind) => (
            <span key={kind}>
              <i className={`swatch tone-call-${kind}`} />
              {CALL_KINDS[kind]}
            </span>
          ))}
        </span>
        <small className="muted">{bars.length > 1 && nameOf(bars.at(-1) as Bar, unit)}</small>
      </figcaption>
    </figure>
  );
}
