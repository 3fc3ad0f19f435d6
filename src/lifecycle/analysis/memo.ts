import type { Recording } from "../recording/recording.ts";
import type { Span } from "../recording/spans.ts";

/** Remembers a small result for each span that has ended, since such a span never changes again. */
export function perEndedSpan<S extends Span, T>(
  compute: (recording: Recording, span: S, key: string) => T,
): (recording: Recording, span: S, key?: string) => T {
  const caches = new WeakMap<Recording, Map<string, { value: T }>>();
  return (recording, span, key = "") => {
    if (span.endedAt === null) return compute(recording, span, key);
    const cache = caches.get(recording) ?? new Map<string, { value: T }>();
    const entry = cache.get(`${span.id} ${key}`) ?? { value: compute(recording, span, key) };
    caches.set(recording, cache.set(`${span.id} ${key}`, entry));
    return entry.value;
  };
}
