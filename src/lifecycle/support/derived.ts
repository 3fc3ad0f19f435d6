import { LRUCache } from "lru-cache";

// Conversations, entries, steps and messages never change: a new revision is a new object, in which whatever stayed
// the same is the old one. So an answer about one holds for as long as that object lives, and is never cleared.

interface Options {
  /** For large answers, which only the next few questions will want. */
  keepLast?: number;
}

/** The same function, which works out its answer once for each object. */
export function derived<Of extends object, T>(compute: (of: Of) => T, { keepLast }: Options = {}): (of: Of) => T {
  const known = keepLast ? new LRUCache<Of, { answer: T }>({ max: keepLast }) : new WeakMap<Of, { answer: T }>();
  return (of) => {
    let found = known.get(of);
    if (!found) known.set(of, (found = { answer: compute(of) }));
    return found.answer;
  };
}

/** Once for each object and key. Any further arguments only save work, and must not change the answer. */
export function derivedByKey<Of extends object, Rest extends [key?: string | number, ...aids: unknown[]], T>(
  compute: (of: Of, ...rest: Rest) => T,
  options?: Options,
): (of: Of, ...rest: Rest) => T {
  const answersOf = derived((_of: Of) => new Map<Rest[0], T>(), options);
  return (of, ...rest) => {
    const [answers, [key]] = [answersOf(of), rest];
    if (!answers.has(key)) answers.set(key, compute(of, ...rest));
    return answers.get(key) as T;
  };
}
