import { formatBytes } from "./bytes.ts";
import { MAX_NESTING, TOO_DEEP } from "./nesting.ts";

// A history is handed on many times in each turn. What is known never to change is neither copied nor worked on again.

/** The items of a list of this length are worth knowing again. */
const LONG_LIST = 8;
/** Stands for the punctuation around a value. */
const CHARS_PER_VALUE = 2;

const immutable = new WeakSet<object>();

export const isImmutable = (value: unknown): value is object => immutable.has(value as object);

/** Freezing slows every read, so only the tests hold the code to its word. */
const IS_ENFORCED = process.env.TURNSCOPE_FREEZE === "1";

function freezeAll(value: unknown): void {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return;
  for (const child of Object.values(Object.freeze(value))) freezeAll(child);
}

/** Declares that `value` is plain JSON data, and that nothing in it will be changed. */
export function markImmutable<T>(value: T): T {
  if (typeof value === "object" && value !== null) immutable.add(value);
  if (IS_ENFORCED) freezeAll(value);
  return value;
}

/** The same function, which remembers its answer for each immutable value. */
export function onceIfImmutable<In, Out>(work: (value: In) => Out): (value: In) => Out {
  const answers = new WeakMap<object, Out>();
  return (value) => {
    const known = answers.get(value as object);
    if (known !== undefined) return known;
    const answer = work(value);
    if (isImmutable(value)) answers.set(value, answer);
    return answer;
  };
}

/** A copy of a plain object or an array, with `convert` applied to each of its values. Anything else is left as it is. */
export function mapChildren(value: unknown, convert: (child: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => convert(item));
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) copy[key] = convert(copy[key]);
  return copy;
}

/** A copy that may be changed. Unlike `structuredClone`, it shares its texts with the original. */
export const deepCopy = <T>(value: T): T => mapChildren(value, deepCopy) as T;

/**
 * What `JSON.parse(JSON.stringify(value))` gives, but sharing all texts, and whatever is immutable, with the original.
 * Its long lists are immutable, and so are their items.
 *
 * `maxChars` is for data that a plugin may change. All of that is copied, and refused if too large or too deep.
 */
export function snapshot<T>(value: T, maxChars?: number): T {
  let room = maxChars ?? Infinity;
  const isOwn = maxChars === undefined;
  const path: object[] = [];

  function copy(given: unknown): unknown {
    if (isOwn && isImmutable(given)) return given;
    const item = typeof given === "object" && given !== null ? asJsonSees(given) : given;
    if ((room -= CHARS_PER_VALUE + (typeof item === "string" ? item.length : 0)) < 0)
      throw new Error(`it is larger than the limit of ${formatBytes(maxChars ?? 0)}`);
    if (typeof item === "bigint") throw new Error("it holds a BigInt");
    if (typeof item === "number") return Number.isFinite(item) ? item + 0 : null;
    if (typeof item === "function" || typeof item === "symbol") return undefined;
    if (typeof item !== "object" || item === null) return item;

    if (path.length >= MAX_NESTING && path.includes(item)) throw new Error("it is circular");
    if (path.length >= MAX_NESTING && !isOwn) throw new Error(`it is ${TOO_DEEP}`);
    path.push(item);
    const result = Array.isArray(item) ? copyList(item) : copyRecord(item);
    path.pop();
    return result;
  }

  function copyList(list: unknown[]): unknown[] {
    if (list.length < LONG_LIST) return [...list].map((item) => copy(item) ?? null);
    return markImmutable(
      [...list].map((item) => (isOwn && isImmutable(item) ? item : markImmutable(copy(item) ?? null))),
    );
  }

  function copyRecord(record: object): object {
    // Going through entries takes several times as long.
    let fields: Record<string, unknown> = {};
    for (const key of Object.keys(record)) {
      const item = copy(Reflect.get(record, key));
      room -= key.length;
      if (item === undefined) continue;
      // Assigning to this one would set the prototype.
      if (key === "__proto__") fields = { ...fields, [key]: item };
      else fields[key] = item;
    }
    return fields;
  }

  return copy(value) as T;
}

function asJsonSees(value: object): unknown {
  const { toJSON } = value as { toJSON?: () => unknown };
  if (typeof toJSON === "function") return toJSON.call(value);
  return value instanceof String || value instanceof Number || value instanceof Boolean ? value.valueOf() : value;
}

/** Whether two pieces of JSON data would be written alike. */
export function isSameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
    return a.every((item, index) => isSameJson(item, b[index]));
  }
  const [keys, others] = [Object.keys(a), Object.keys(b)];
  return (
    keys.length === others.length &&
    keys.every((key, index) => key === others[index] && isSameJson(Reflect.get(a, key), Reflect.get(b, key)))
  );
}
