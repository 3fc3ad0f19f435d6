import { create } from "zustand";
import type { BillGrouping } from "../../lifecycle/app/billing.ts";
import type { Request } from "../../preload/contract.ts";

export const ALL = "";
export const ALL_TIME = "All time";

interface Span {
  since?: number;
  until?: number;
  name: string;
}

interface Filters {
  /** The period, and then each bar that was followed into it. */
  spans: Span[];
  agent: string;
  rule: string;
  /** What the table's rows are. */
  by: BillGrouping;
  order: Request<"scannedSessions">["order"];
  /** The user has stopped the watch, which otherwise starts with the view. */
  isUnwatched: boolean;
}

const UNFILTERED = { spans: [{ name: ALL_TIME }], agent: ALL, rule: ALL };

/** Outside the view, so that they are still set when the user comes back from a session. */
export const useFilters = create<Filters>(() => ({ ...UNFILTERED, by: "session", order: "worst", isUnwatched: false }));

export const filterBy = (change: Partial<Filters>): void => useFilters.setState(change);
export const clearFilters = (): void => filterBy(UNFILTERED);

/** What the bill and the sessions are both asked about. */
export function useScope(readAt: number): Request<"bill"> {
  const { spans, agent } = useFilters();
  const { since, until } = spans.at(-1) ?? {};
  return { since, until, agents: agent === ALL ? [] : [agent], readAt };
}
