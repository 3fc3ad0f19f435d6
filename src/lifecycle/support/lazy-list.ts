/** Given a text, tells cheaply whether an element may hold it, in any letter case. It never wrongly says no. */
export type Prefilter = (text: string) => (index: number) => boolean;

const prefilters = new WeakMap<readonly unknown[], Prefilter>();
export const prefilterOf = (list: readonly unknown[]): Prefilter => prefilters.get(list) ?? (() => () => true);

/**
 * A read-only array whose elements are made when they are read, and not kept. With it, one view or rule serves both a
 * recording's real arrays and a file far larger than memory. It is a Proxy: slice it before sending it to another thread.
 */
export function lazyList<T>(length: number, elementAt: (index: number) => T, prefilter?: Prefilter): T[] {
  const isIndex = (key: string | symbol): boolean =>
    typeof key === "string" && Number(key) >= 0 && Number(key) < length;
  const list = new Proxy<T[]>([], {
    get(array, key, receiver): unknown {
      if (key === "length") return length;
      return isIndex(key) ? elementAt(Number(key)) : Reflect.get(array, key, receiver);
    },
    has: (array, key) => isIndex(key) || key in array,
    // Sorting or pushing then throws, where it would otherwise do nothing.
    set: () => false,
  });
  if (prefilter) prefilters.set(list, prefilter);
  return list;
}

export function lazyMap<T, U>(items: readonly T[], convert: (item: T, index: number) => U): U[] {
  return lazyList(items.length, (index) => convert(items[index] as T, index), prefilters.get(items));
}

export function lazyConcat<T>(first: readonly T[], second: readonly T[]): T[] {
  const split = first.length;
  const elementAt = (index: number): T => (index < split ? first[index] : second[index - split]) as T;
  return lazyList(split + second.length, elementAt, (text) => {
    const [inFirst, inSecond] = [prefilterOf(first)(text), prefilterOf(second)(text)];
    return (index) => (index < split ? inFirst(index) : inSecond(index - split));
  });
}

/** The elements whose text is worth searching for `text`. Of an ordinary array, that is all of them. */
export function* candidatesIn<T>(list: readonly T[], text: string): Generator<[index: number, element: T]> {
  const mayHold = prefilterOf(list)(text);
  for (let index = 0, { length } = list; index < length; index += 1) {
    if (mayHold(index)) yield [index, list[index] as T];
  }
}
