import type { PinAtTurn } from "../../domain/views/pin.ts";
import { finderOf } from "../../domain/views/presence.ts";
import type { TokenGroup } from "../../domain/views/token-groups.ts";
import type { Change, Compaction, Event, Item } from "../index/file-index.ts";
import { prefilterFor } from "../index/prefilter.ts";
import { AS_WRITTEN } from "../index/reading.ts";
import { auditItemAt } from "./audit.ts";

type Loss = Pick<PinAtTurn, "state" | "goneSince" | "lostBy">;

/** A session does not say in which part of a request its messages went. */
function sourcesOf({ kind, source }: Item): TokenGroup[] {
  if (kind === "summary") return [source.threadItem ? "native-summary" : "engine-summary"];
  if (!source.threadItem) return [];
  return [kind === "instructions" ? "runtime" : "thread"];
}

function lossIn(event: Compaction | Change, when: string): Loss {
  if (event.kind === "change")
    return { state: "gone", goneSince: `the ${event.title.toLowerCase()} ${when}`, lostBy: "input" };
  if (event.isOpaque) return { state: "unknown" };
  if (event.layer === "transcript") return { state: "gone", goneSince: `the compaction ${when}`, lostBy: "engine" };
  if (event.describe().summary === null) return { state: "unknown" };
  return { state: "gone", goneSince: `Codex's compaction ${when}`, lostBy: "codex" };
}

/** The two files of a pair share only their clocks. */
const follows = (item: Item, other: Item): boolean =>
  item.source === other.source ? item.start > other.start : item.time >= other.time;

/** Follows a text through the context that a file's events imply, turn by turn. */
export function trailOf(events: Event[], text: string): PinAtTurn[] {
  const [mayHold, isIn] = [prefilterFor(text), finderOf(text)];
  const holds = (item: Item): boolean => mayHold(item) && isIn(auditItemAt(item, AS_WRITTEN).text);
  const trail: PinAtTurn[] = [];
  let [isSaid, keptBy] = [false, new Set<TokenGroup>()];
  let loss: Loss = { state: "not-yet-said" };
  const isHeld = (): boolean => isSaid || keptBy.size > 0;

  function add(items: Item[]): void {
    for (const item of items.filter(holds)) {
      isSaid ||= item.kind !== "summary";
      for (const source of sourcesOf(item)) keptBy.add(source);
    }
  }
  function replace(event: Compaction | Change, when: string, items = event.after): void {
    if (isHeld()) loss = lossIn(event, when);
    [isSaid, keptBy] = [false, new Set()];
    add(items);
  }
  const stateAt = (turn: number): PinAtTurn => ({
    turn,
    keptBy: [...keptBy],
    inferredFrom: "the file",
    ...(isHeld() ? { state: isSaid ? "present" : "summary" } : loss),
  });

  // While a session's turns run on the thread that it is paired with, that still holds what the transcript drops.
  let isOnThread = false;
  let postponed: [Compaction, string] | undefined;
  for (const event of events) {
    if (event.kind === "change" && event.isCommand) continue;
    if (event.kind !== "turn") {
      const when = `after turn ${trail.length}`;
      if (isOnThread && event.kind === "compaction" && event.layer === "transcript") postponed = [event, when];
      else replace(event, when);
      continue;
    }
    const { sent, before } = event;
    isOnThread = sent !== undefined;
    if (postponed && !isOnThread) {
      replace(...postponed, before.items.slice(0, before.length));
      postponed = undefined;
    }
    const turn = trail.length + 1;
    let items = sent ? [sent, ...event.items] : event.items;
    for (const compaction of event.compactions) {
      add(items.filter((item) => !follows(item, compaction.opening)));
      replace(compaction, `at turn ${turn}`);
      items = items.filter((item) => follows(item, compaction.opening));
    }
    add(items);
    trail.push(stateAt(turn));
  }
  const endsInTurn = trail.length === 0 || events.at(-1)?.kind === "turn";
  return endsInTurn ? trail : [...trail, { ...stateAt(trail.length), upcoming: true }];
}
