import { create } from "zustand";

const useDrafts = create<Record<string, unknown>>(() => ({}));

export const getDraft = <T>(key: string): T | undefined => useDrafts.getState()[key] as T | undefined;
export const setDraft = (key: string, value: unknown): void => useDrafts.setState({ [key]: value });

/** State for what the user has typed and not yet used. It outlives its component, until the window closes. */
export function useDraft<T>(key: string, empty: T): [T, (value: T) => void] {
  return [(useDrafts((drafts) => drafts[key]) as T | undefined) ?? empty, (value) => setDraft(key, value)];
}

export const dropDraft = (key: string): void => setDraft(key, undefined);
