import type { CallKind } from "../../domain/calls.ts";
import { addCall, noTotals, type Totals } from "../../domain/totals.ts";
import type { Bill, Scope } from "./bill.ts";

const MAX_BARS = 120;

/** Each is as long as the local clock says, which differs where summer time begins or ends. */
const UNITS = {
  minute: { ms: 60_000, floor: (date: Date) => date.setSeconds(0, 0), next: (date: Date) => date.getTime() + 60_000 },
  hour: {
    ms: 3_600_000,
    floor: (date: Date) => date.setMinutes(0, 0, 0),
    next: (date: Date) => date.getTime() + 3_600_000,
  },
  day: {
    ms: 86_400_000,
    floor: (date: Date) => date.setHours(0, 0, 0, 0),
    next: (date: Date) => date.setDate(date.getDate() + 1),
  },
  month: {
    ms: Infinity,
    floor: (date: Date) => new Date(date.getFullYear(), date.getMonth()).getTime(),
    next: (date: Date) => date.setMonth(date.getMonth() + 1),
  },
};

export interface Bar {
  since: number;
  until: number;
  totals: Totals;
  kinds: Partial<Record<CallKind, Totals>>;
}

export interface Bars {
  unit: keyof typeof UNITS;
  bars: Bar[];
}

/** From the first call in scope to the last, in the shortest unit that keeps them few. A call without a time is in none. */
export function barsOf(bill: Bill, scope: Scope): Bars {
  const dated = { ...scope, since: Math.max(1, scope.since ?? 0) };
  let [first, last] = [Infinity, -Infinity];
  for (const [, lines] of bill.within(dated))
    for (const { at } of lines) [first, last] = [Math.min(first, at), Math.max(last, at)];
  const unit =
    (Object.keys(UNITS) as Bars["unit"][]).find((name) => last - first < UNITS[name].ms * MAX_BARS) ?? "month";
  const { floor, next } = UNITS[unit];
  const bars: Bar[] = [];
  for (let since = floor(new Date(first)); since <= last; since = next(new Date(since)))
    bars.push({ since, until: next(new Date(since)), totals: noTotals(), kinds: {} });
  for (const [, lines] of bill.within(dated)) {
    for (const line of lines) {
      const bar = bars.findLast(({ since }) => since <= line.at) as Bar;
      addCall(bar.totals, line);
      addCall((bar.kinds[line.kind] ??= noTotals()), line);
    }
  }
  return { unit, bars: bars.slice(-MAX_BARS - 1) };
}
