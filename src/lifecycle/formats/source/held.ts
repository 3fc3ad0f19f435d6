import type { CallRecord } from "../../domain/calls.ts";
import { fullTextOf } from "../../domain/engine/messages.ts";
import { UNTOLD, type Doubt, type HeldItems, type ItemReader } from "../../domain/held.ts";
import { itemText } from "../../domain/requests/items.ts";
import { masked } from "../../support/secrets.ts";
import { historyNow, type Event, type Item, type Turn, type Veil } from "../index/file-index.ts";
import { prefilterFor } from "../index/prefilter.ts";
import { AS_WRITTEN, messageAt } from "../index/reading.ts";

const readerFor = (veil: Veil): ItemReader => ({
  text: (item: Item) =>
    item.source.threadItem ? itemText(veil(item.source.threadItem(item))) : fullTextOf(messageAt(item, veil)),
  prefilter: prefilterFor as ItemReader["prefilter"],
});
const READERS = { masked: readerFor(masked), asWritten: readerFor(AS_WRITTEN) };
const readerThrough = (veil: Veil): ItemReader => (veil === AS_WRITTEN ? READERS.asWritten : READERS.masked);

const OPAQUE: Doubt = { cause: UNTOLD, isBlind: true, covers: () => true };

/** OpenClaw also writes down events and queued messages for which it calls no model, and runs that fail before one. */
const hasReachedModel = ({ opening, requests, items, status, isRunning }: Turn): boolean =>
  requests.length > 0 ||
  (status !== "completed" && opening.source.threadItem !== undefined) ||
  isRunning === true ||
  items.some(({ role, isExcluded }) => !isExcluded && (role === "assistant" || role === "toolCall"));

/** The context as an event left it. Undefined for one that did nothing to it. */
export function heldAfter(event: Event, veil: Veil): HeldItems | undefined {
  const reader = readerThrough(veil);
  if (event.kind === "turn") {
    const turn = event.onThread ?? event;
    const { opening, fixed = [], before, items, resumed, doubt } = turn;
    const [earlier, own] = resumed ? [resumed.with, items.slice(resumed.from)] : [before, items];
    const ofThread = opening.source.threadItem !== undefined;
    return hasReachedModel({ ...turn, isRunning: event.isRunning })
      ? { ofThread, fixed, earlier, own, isResumed: resumed !== undefined, doubt, reader }
      : undefined;
  }
  if (event.kind === "change" && event.isCommand) return undefined;
  const doubt = event.kind === "compaction" && event.isOpaque ? OPAQUE : event.doubt;
  const ofThread = event.opening.source.threadItem !== undefined;
  return { ofThread, fixed: [], earlier: historyNow(event.after), own: [], isResumed: false, doubt, reader };
}

/** What one of an event's calls was sent. */
export function heldIn({ sent }: CallRecord, { doubt }: Event, veil: Veil): HeldItems | undefined {
  if (!sent) return undefined;
  const { ofThread, fixed, earlier, own } = sent;
  return {
    ofThread,
    fixed,
    earlier,
    own,
    isResumed: false,
    doubt: ofThread ? undefined : doubt,
    reader: readerThrough(veil),
  };
}
