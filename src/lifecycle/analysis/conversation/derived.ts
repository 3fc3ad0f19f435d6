import { LRUCache } from "lru-cache";

type Key = string | number;

/**
 * The one cache of what is derived. Conversations, entries, steps and messages never change: a new revision is a new
 * object, in which whatever stayed the same is the old one. So an answer holds for as long as its object lives.
 *
 * A second argument tells apart questions about one object; any after it only save work, and must not change the
 * answer. `keepLast` is for large answers, which only the next few questions will want.
 */
export function derived<Of extends object, Rest extends [key?: Key, ...aids: unknown[]], T>(
  compute: (of: Of, ...rest: Rest) => T,
  { keepLast }: { keepLast?: number } = {},
): (of: Of, ...rest: Rest) => T {
  const known = keepLast ? new LRUCache<Of, Answers<T>>({ max: keepLast }) : new WeakMap<Of, Answers<T>>();
  return (of, ...rest) => {
    let answers = known.get(of);
    if (!answers) known.set(of, (answers = {}));
    // `map` passes an index to whatever it is given.
    const key = compute.length > 1 ? rest[0] : undefined;
    if (key === undefined) return "only" in answers ? (answers.only as T) : (answers.only = compute(of, ...rest));
    answers.byKey ??= new Map();
    if (!answers.byKey.has(key)) answers.byKey.set(key, compute(of, ...rest));
    return answers.byKey.get(key) as T;
  };
}

interface Answers<T> {
  only?: T;
  byKey?: Map<Key, T>;
}
