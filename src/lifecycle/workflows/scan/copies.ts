import { basename } from "node:path";
import { openclawStore } from "../../formats/known/openclaw-store.ts";
import type { ScannedSession } from "./scanned.ts";

const isStored = ({ format }: ScannedSession): boolean => format === openclawStore.id;

/** Ids that people make up repeat, so one counts only where OpenClaw or Codex would have put it. */
function isUnderItsId(scanned: ScannedSession): boolean {
  const [stem = ""] = basename(scanned.path).split(".");
  return isStored(scanned) || stem === scanned.session || stem.endsWith(`-${scanned.session}`);
}

/** A session that is in several places, such as a store and an archive, is listed where it is fullest. */
export function withoutCopies(sessions: ScannedSession[]): ScannedSession[] {
  const alike = Map.groupBy(sessions, (each) =>
    isUnderItsId(each) ? `${each.session} ${each.startedAt} ${each.title}` : each,
  );
  return [...alike.values()].flatMap((places) => {
    const [fullest, ...copies] = places.toSorted(
      (a, b) => b.messages - a.messages || Number(isStored(b)) - Number(isStored(a)) || a.path.length - b.path.length,
    );
    return fullest && copies.length > 0 ? { ...fullest, copies: copies.map(({ path }) => path) } : places;
  });
}
