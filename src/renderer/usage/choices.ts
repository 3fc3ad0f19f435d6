import { create } from "zustand";
import type { BillGrouping } from "../../lifecycle/app/billing.ts";

export interface Span {
  since?: number;
  until?: number;
  name: string;
}

interface Choices {
  /** The period, and then each bar that was followed into it. */
  spans: Span[];
  agent: string;
  by: BillGrouping;
}

export const ALL_TIME = "All time";

/** Outside the view, so that they are still set when the user comes back from a session. */
export const useChoices = create<Choices>(() => ({ spans: [{ name: ALL_TIME }], agent: "", by: "kind" }));
export const choose = (change: Partial<Choices>): void => useChoices.setState(change);
