import type { BrokenLink } from "../../domain/source.ts";
import type { Link } from "./tree.ts";

/** Version 1 has no ids, and its first entry is given the header as its parent. */
const HEADER_ID = "00000000";

/** The entries of `branch` that point at one which is not there. OpenClaw reads past these without a word. */
export function brokenLinksIn<T extends Link>(branch: T[], all: T[]): [T, BrokenLink][] {
  const broken: [T, BrokenLink][] = [];
  let ids: Set<string> | undefined;
  const isInFile = (id: string): boolean => (ids ??= new Set(all.map((entry) => entry.id))).has(id);
  branch.forEach((entry, index) => {
    const { id: from, parentId, firstKeptEntryId } = entry;
    if (parentId && parentId !== (branch[index - 1]?.id ?? HEADER_ID) && !isInFile(parentId))
      broken.push([entry, { from, field: "parentId", to: parentId }]);
    if (!firstKeptEntryId) return;
    // A compaction that means to keep nothing names itself.
    let first = index;
    while (first >= 0 && branch[first]?.id !== firstKeptEntryId) first -= 1;
    if (first < 0) broken.push([entry, { from, field: "firstKeptEntryId", to: firstKeptEntryId }]);
  });
  return broken;
}
