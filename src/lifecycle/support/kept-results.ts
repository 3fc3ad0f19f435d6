import { namesIn } from "./files.ts";

// Results that are kept in a folder, each under the time at which it was made.

export const MAX_KEPT = 30;

export interface KeptListing {
  id: string;
  title: string;
  /** Empty when the result cannot be read. Opening it says why. */
  createdAt: string;
}

export const idAt = (time: Date): string => time.toISOString().replace(/[:.]/g, "-");

/** Newest first. */
export function idsIn(dir: string): string[] {
  return namesIn(dir)
    .flatMap((name) => /^(\d{4}-[\dT-]+Z)(?:\.json)?$/.exec(name)?.[1] ?? [])
    .toSorted()
    .reverse();
}

export function listingOf(id: string, read: () => { title: string }): KeptListing {
  try {
    return { id, title: read().title, createdAt: id.replace(/T(\d+)-(\d+)-(\d+)-/, "T$1:$2:$3.") };
  } catch {
    return { id, title: "Unreadable result", createdAt: "" };
  }
}
