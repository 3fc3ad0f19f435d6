import { dearestFirst } from "../domain/totals.ts";
import { withRunsGrouped, type Grouped } from "../domain/turn/cron-runs.ts";
import type { Cause } from "../workflows/scan/causes.ts";
import type { ScannedSession, ScanResult, Unreadable } from "../workflows/scan/scanned.ts";
import { tableOf, type RuleTotal, type ScanFilter, type ScanTable } from "../workflows/scan/table.ts";

const LISTED_UNREADABLE = 200;

/** A scan's own order is the worst first. */
const ORDERS = {
  worst: () => 0,
  newest: (a, b) => b.lastActiveAt - a.lastActiveAt,
  dearest: (a, b) => dearestFirst(a.usage, b.usage),
} satisfies Record<string, (a: ScannedSession, b: ScannedSession) => number>;

export interface SessionsQuery extends Omit<ScanFilter, "muted"> {
  order: keyof typeof ORDERS;
  offset: number;
  limit: number;
}

export interface ScannedPage {
  /** Of rows. A job's runs share one, so more sessions may be `matching` the filters. */
  total: number;
  matching: number;
  scanned: number;
  offset: number;
  rows: Grouped<ScannedSession>[];
  causes: Cause[];
  rules: RuleTotal[];
  agents: string[];
  unreadable: Unreadable[];
  unreadableCount: number;
  interrupted: boolean;
  search?: string;
}

/** What one scan found, as the window asks for it. */
export class Scanned {
  readonly #result: ScanResult;
  readonly #search?: string;
  /** The page asks again as it scrolls. */
  #table?: Omit<ScanTable, "sessions"> & { key: string; matching: number; rows: Grouped<ScannedSession>[] };

  constructor(result: ScanResult, search?: string) {
    this.#result = result;
    this.#search = search;
  }

  page({ offset: asked, limit, order, ...filter }: SessionsQuery & Pick<ScanFilter, "muted">): ScannedPage {
    const { sessions: all, unreadable, interrupted } = this.#result;
    const key = JSON.stringify([order, filter]);
    if (this.#table?.key !== key) {
      const { sessions, ...totals } = tableOf(all, filter);
      const standsOut = ({ findings, matches = [] }: ScannedSession): boolean => findings.length + matches.length > 0;
      this.#table = {
        key,
        ...totals,
        matching: sessions.length,
        rows: withRunsGrouped(sessions.toSorted(ORDERS[order]), standsOut),
      };
    }
    const { rules, causes, rows, matching } = this.#table;
    // The list may have shrunk under the page.
    const offset = Math.max(0, Math.min(asked, rows.length - limit));
    return {
      total: rows.length,
      matching,
      scanned: all.length,
      offset,
      rows: rows.slice(offset, offset + limit),
      rules,
      causes,
      agents: [...new Set(all.flatMap(({ agent }) => agent ?? []))].toSorted(),
      unreadable: unreadable.slice(0, LISTED_UNREADABLE),
      unreadableCount: unreadable.length,
      interrupted,
      search: this.#search,
    };
  }
}
