import { formatDuration } from "../../../support/basics.ts";
import { note } from "./link.ts";

const BEAT_MS = 50;
const WORTH_NOTING_MS = 250;

/** Logs the longest time for which a call blocked the event loop. In OpenClaw, every session shares that loop. */
export async function notingStall<T>(call: () => Promise<T>): Promise<T> {
  let [lastBeat, stallMs] = [performance.now(), 0];
  const beat = (): void => {
    stallMs = Math.max(stallMs, performance.now() - lastBeat);
    lastBeat = performance.now();
  };
  const timer = setInterval(beat, BEAT_MS);
  try {
    return await call();
  } finally {
    clearInterval(timer);
    beat();
    if (stallMs >= WORTH_NOTING_MS) {
      const message = `The event loop was blocked for ${formatDuration(stallMs)}`;
      note({ level: "debug", message, fields: { stallMs } });
    }
  }
}
