import { create } from "zustand";

export const ALL = "";

/** Outside the view, so that they are still set when the user comes back from a session. */
export const useFilters = create(() => ({ rule: ALL, agent: ALL, from: "", to: "", offset: 0 }));
export type Filters = ReturnType<typeof useFilters.getState>;

export const filterBy = (change: Partial<Filters>): void => useFilters.setState({ offset: 0, ...change });
export const clearFilters = (): void => useFilters.setState(useFilters.getInitialState());
