import { createHook } from "node:async_hooks";
import { causes } from "./link.ts";

/** A longer timer is a time-out or housekeeping, not work that is about to happen. */
const MAX_PENDING_TIMER_MS = 10_000;
const IO_IN_FLIGHT = /Req|Immediate|ProcessWrap/;

/** Node has no public way to read a timer's delay, or whether it repeats. */
interface Timer extends NodeJS.Timeout {
  _idleTimeout: number;
  _repeat: number | null;
}

/** Returns a check for whether work that a call started is still to run. */
export function trackActivity(): () => boolean {
  const timers = new Map<number, Timer>();
  createHook({
    init(id, type, _trigger, resource) {
      if (type === "Timeout" && causes.getStore()) timers.set(id, resource as Timer);
    },
    destroy: (id) => void timers.delete(id),
  }).enable();

  const isDueSoon = ({ _idleTimeout: delay, _repeat: repeat }: Timer): boolean =>
    repeat === null && delay <= MAX_PENDING_TIMER_MS;
  return () =>
    [...timers.values()].some(isDueSoon) || process.getActiveResourcesInfo().some((type) => IO_IN_FLIGHT.test(type));
}
