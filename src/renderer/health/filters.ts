import { create } from "zustand";
import { call } from "../api.ts";
import { act } from "../store.ts";

export const ALL = "";

/** Outside the view, so that they are still set when the user comes back from a session. */
export const useFilters = create(() => ({ rule: ALL, agent: ALL, from: "", to: "", offset: 0 }));
export type Filters = ReturnType<typeof useFilters.getState>;

export const filterBy = (change: Partial<Filters>): void => useFilters.setState({ offset: 0, ...change });
export const clearFilters = (): void => useFilters.setState(useFilters.getInitialState());

/** With none, the usual ones. */
export function setFolders(folders: string[]): void {
  clearFilters();
  act("setFolders", { folders });
}

export async function chooseFolders(): Promise<void> {
  const folders = await call("choosePaths", { title: "Choose the folders to read", of: "folder", several: true });
  if (folders.length > 0) setFolders(folders);
}
