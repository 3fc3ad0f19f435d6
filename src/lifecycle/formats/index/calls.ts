import { crc32 } from "node:zlib";
import type { CallRecord } from "../../domain/calls.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import type { Tokens } from "../../domain/pricing.ts";
import type { Event } from "./file-index.ts";

const SIZES = 2 ** 20;

/** A call's file knows it by `identity` and by a time or a count. With its size, two calls of a million never share an id. */
export const callIdFrom = (identity: string, serial: number, usage: Tokens | "incomplete"): number =>
  crc32(identity, serial >>> 0) * SIZES + (usage === "incomplete" ? 0 : promptTokens(usage) % SIZES);

/** Gives each call to the last event that had begun by then. Both lists are in order of time. */
export function withCalls(events: Event[], calls: CallRecord[]): Event[] {
  let end = calls.length;
  const joined = events.toReversed().map((event, back) => {
    const until = end;
    while (end > 0 && (back === events.length - 1 || (calls[end - 1]?.at ?? 0) >= event.startedAt)) end -= 1;
    return end === until ? event : { ...event, calls: [...(event.calls ?? []), ...calls.slice(end, until)] };
  });
  return joined.toReversed();
}
