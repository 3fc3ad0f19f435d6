export const TIMED_OUT = Symbol("timed out");

/** Waits for `work`, but no longer than `ms`. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | typeof TIMED_OUT> {
  const { promise: expired, resolve } = Promise.withResolvers<typeof TIMED_OUT>();
  const timer = setTimeout(resolve, ms, TIMED_OUT);
  try {
    return await Promise.race([work, expired]);
  } finally {
    clearTimeout(timer);
  }
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(), { once: true }));
}

/** Runs jobs one at a time, in order of arrival. A job's failure is its caller's alone. */
export class Serial {
  #tail: Promise<unknown> = Promise.resolve();

  run<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#tail.then(job);
    this.#tail = result.catch(() => undefined);
    return result;
  }

  /** Resolves once every job given so far has ended. */
  async idle(): Promise<void> {
    await this.#tail;
  }
}

export class PastDeadline extends Error {}

/** Aborts with `signal` or at the time limit, whose reason says so. */
export function withDeadline(seconds: number, signal?: AbortSignal): AbortSignal {
  const [clock, late] = [AbortSignal.timeout(Math.ceil(seconds * 1000)), new AbortController()];
  clock.addEventListener("abort", () => late.abort(new PastDeadline(`timed out after ${seconds} s`)));
  return AbortSignal.any(signal ? [signal, late.signal] : [late.signal]);
}
