import { LRUCache } from "lru-cache";

// Conversations, entries, steps and messages never change: a new revision is a new object, in which whatever stayed
// the same is the old one. So an answer about one holds for as long as that object lives, and is never cleared.

interface Options {
  /** For large answers, which only the next few questions will want. */
  keepLast?: number;
}

/** Stands for an answer that is undefined. */
const NOTHING = {};
const keptOf = (answer: unknown): {} => (answer === undefined ? NOTHING : (answer as {}));

/** The same function, which works out its answer once for each object. */
export function derived<Of extends object, T>(compute: (of: Of) => T, { keepLast }: Options = {}): (of: Of) => T {
  const known = keepLast ? new LRUCache<Of, {}>({ max: keepLast }) : new WeakMap<Of, {}>();
  return (of) => {
    let answer = known.get(of);
    if (answer === undefined) known.set(of, (answer = keptOf(compute(of))));
    return (answer === NOTHING ? undefined : answer) as T;
  };
}

/** Once for each object and key. Any further arguments only save work, and must not change the answer. */
export function derivedByKey<Of extends object, Rest extends [key?: string | number, ...aids: unknown[]], T>(
  compute: (of: Of, ...rest: Rest) => T,
  options?: Options,
): (of: Of, ...rest: Rest) => T {
  const answersOf = derived((_of: Of) => new Map<Rest[0], T>(), options);
  return (of, ...rest) => {
    const answers = answersOf(of);
    const key = rest[0];
    if (!answers.has(key)) answers.set(key, compute(of, ...rest));
    return answers.get(key) as T;
  };
}
