import { Gaps, UNRECORDED, USE_RECORDER } from "../../analysis/ledger/gaps.ts";
import { codexRollout } from "../../formats/known/codex-rollout.ts";
import { plural } from "../../support/basics.ts";
import type { Unreadable } from "../scan/scanned.ts";
import type { Bill, Scope } from "./bill.ts";

/** The recorder is taken to have run from this long before the first call that it saw, to as long after the last. */
const SLACK_MS = 10 * 60_000;

/** By state folder. */
function watchedTimesIn(bill: Bill): Map<string | undefined, { from: number; to: number }> {
  const times: ReturnType<typeof watchedTimesIn> = new Map();
  for (const [{ stateDir }, lines] of bill.within({})) {
    for (const { at, isWatched } of lines) {
      const { from = Infinity, to = -Infinity } = (isWatched && times.get(stateDir)) || {};
      if (isWatched) times.set(stateDir, { from: Math.min(from, at - SLACK_MS), to: Math.max(to, at + SLACK_MS) });
    }
  }
  return times;
}

/** What the files cannot show of the bill, in whole sentences. */
export function unseenIn(bill: Bill, scope: Scope, unreadable: Unreadable[]): string[] {
  const [gaps, watched] = [new Gaps(), watchedTimesIn(bill)];
  let [inGateways, unwatched, damaged] = [0, 0, 0];
  for (const [{ format, stateDir, warnings }, lines] of bill.within(scope)) {
    const { from = Infinity, to = -Infinity } = watched.get(stateDir) ?? {};
    for (const line of lines) gaps.note(line, line.isSum);
    if (warnings.length > 0) damaged += 1;
    if (format === codexRollout.id) continue;
    inGateways += lines.length;
    unwatched += lines.filter(({ at }) => at < from || at > to).length;
  }
  const when = unwatched < inGateways ? ` for the time of ${plural(unwatched, "request")}` : "";
  return [
    ...(unwatched > 0 ? [`${UNRECORDED}${when}. ${USE_RECORDER}`] : []),
    ...gaps.sentences,
    ...(unreadable.length > 0
      ? [`${plural(unreadable.length, "file")} could not be read, which \`turnscope scan\` lists.`]
      : []),
    ...(damaged > 0
      ? [`${plural(damaged, "session")} had warnings that may hide calls, which \`turnscope scan\` lists.`]
      : []),
  ];
}
