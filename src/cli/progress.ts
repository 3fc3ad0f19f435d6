import { formatCount, plural } from "../lifecycle/support/basics.ts";
import type { ScanProgress } from "../lifecycle/workflows/scan/scanned.ts";
import { progress } from "./terminal.ts";

/** Into a log, and not a terminal, progress goes only this often. */
const LOG_INTERVAL_MS = 5000;
const CLEAR_LINE = "\r\x1b[K";

/** Shows on stderr how far a pass over some folders has come. */
export async function withProgress<T>(work: (onProgress: (progress: ScanProgress) => void) => Promise<T>): Promise<T> {
  const { isTTY } = process.stderr;
  let loggedAt = performance.now();
  function onProgress({ done, total, share }: ScanProgress): void {
    const text = `Scanned ${formatCount(done)} of ${plural(total, "file")} (${Math.floor(share * 100)}%)`;
    if (isTTY) process.stderr.write(CLEAR_LINE + text);
    else if (performance.now() - loggedAt >= LOG_INTERVAL_MS) {
      loggedAt = performance.now();
      progress(text);
    }
  }
  return work(onProgress).finally(() => isTTY && process.stderr.write(CLEAR_LINE));
}
