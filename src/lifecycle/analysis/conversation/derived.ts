import { LRUCache } from "lru-cache";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";

const RECENT_SPANS = 4;

/**
 * Remembers a small result for each span that has ended, since such a span never changes again. `key` tells apart
 * questions about one span; `aids` only save work, and must not change the answer.
 */
export function perEndedSpan<S extends Span, T, Aids extends unknown[] = []>(
  compute: (recording: Recording, span: S, key: string, ...aids: Aids) => T,
): (recording: Recording, span: S, key?: string, ...aids: Aids) => T {
  const answersOf = remembered((_recording: Recording) => new Map<number | string, T>());
  return (recording, span, key = "", ...aids) => {
    if (span.endedAt === null) return compute(recording, span, key, ...aids);
    const answers = answersOf(recording);
    const question = key === "" ? span.id : `${span.id} ${key}`;
    if (!answers.has(question)) answers.set(question, compute(recording, span, key, ...aids));
    return answers.get(question) as T;
  };
}

/** Remembers a large result for the last few ended spans, since several views ask about the same turn. */
export function recentlyUsed<S extends Span, T>(
  compute: (recording: Recording, span: S) => T,
): (recording: Recording, span: S) => T {
  const cacheOf = remembered((_recording: Recording) => new LRUCache<number, { value: T }>({ max: RECENT_SPANS }));
  return (recording, span) => {
    if (span.endedAt === null) return compute(recording, span);
    const cache = cacheOf(recording);
    const entry = cache.get(span.id) ?? { value: compute(recording, span) };
    cache.set(span.id, entry);
    return entry.value;
  };
}

/** A recording hands out the same object for a message or an item turn after turn, so each is worked on once. */
export function remembered<Key extends object, T>(compute: (key: Key) => T): (key: Key) => T {
  const known = new WeakMap<Key, T>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = compute(key)));
    return value;
  };
}

/** For a whole history, which many rules ask about and which is of no interest two turns later. */
export function recent<Key extends object, T extends {}>(compute: (key: Key) => T): (key: Key) => T {
  const known = new LRUCache<Key, T>({ max: RECENT_SPANS, memoMethod: (key) => compute(key) });
  return (key) => known.memo(key);
}
