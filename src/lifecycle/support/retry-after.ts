/** A server that asks for a longer wait is not tried again, as in OpenClaw. */
export const MAX_RETRY_WAIT_MS = 60_000;

/** How long a server asks to be left alone: in milliseconds, in seconds, or until a date. */
export function retryAfterMs(headers: Headers, now = Date.now()): number | undefined {
  const [ms, after] = [headers.get("retry-after-ms") ?? "", headers.get("retry-after") ?? ""];
  const amount = (text: string): number => (/^\d+(?:\.\d+)?$/.test(text) ? Number(text) : NaN);
  const asked = [amount(ms), amount(after) * 1000, Date.parse(after) - now].find((wait) => !Number.isNaN(wait));
  return asked && Math.max(0, Math.ceil(asked));
}
