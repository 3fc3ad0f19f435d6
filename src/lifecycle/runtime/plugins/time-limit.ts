const TICK_MS = 50;

export interface TimeLimit {
  ms: number;
  /** The clock stands still while this is false. */
  runsWhile(): boolean;
  onExpired(): void;
}

/** Starts clocks that can be held, as a timer cannot. Disposing stops them. */
export function startClocks(limits: TimeLimit[]): Disposable {
  const left = limits.map(({ ms }) => ms);
  const timer = setInterval(() => {
    for (const [index, limit] of limits.entries()) {
      // Counting ticks rather than time means that a suspended machine does not use up the limit.
      if (limit.runsWhile()) left[index] = (left[index] ?? 0) - TICK_MS;
      if ((left[index] ?? 0) > 0) continue;
      clearInterval(timer);
      return limit.onExpired();
    }
  }, TICK_MS);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}
