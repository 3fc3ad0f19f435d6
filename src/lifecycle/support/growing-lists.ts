import { isDeepStrictEqual } from "node:util";

// Each turn has the whole history again, and nearly all of it as the same objects. Comparing those is much quicker than
// looking into them, which the `examination` benchmark shows. The functions that are made here therefore remember the
// last list that they were given. That changes only how long they take, and never their answer.

/** How many items two lists begin with alike. */
export function sharedLength<Item>(a: readonly Item[], b: readonly Item[]): number {
  const most = Math.min(a.length, b.length);
  let length = a === b ? most : 0;
  while (length < most && (a[length] === b[length] || isDeepStrictEqual(a[length], b[length]))) length += 1;
  return length;
}

/** Like `flatMap`, but for a list that begins as the one before did, with an equal `context`, it maps only the rest. */
export function growingFlatMap<Item, Out, Context = void>(
  map: (item: Item, index: number, context: Context) => Out[],
): (list: readonly Item[], context: Context) => Out[] {
  let last: { list: readonly Item[]; context: Context } | undefined;
  const outputs: Out[] = [];
  /** How many outputs come before each item. */
  const starts = [0];
  return (list, context) => {
    const shared = last && isDeepStrictEqual(context, last.context) ? sharedLength(list, last.list) : 0;
    [last, starts.length] = [undefined, shared + 1];
    outputs.length = starts[shared] ?? 0;
    for (let index = shared; index < list.length; index += 1) {
      for (const output of map(list[index] as Item, index, context)) outputs.push(output);
      starts.push(outputs.length);
    }
    last = { list, context };
    return outputs.slice();
  };
}

/** Like `sum`, in the same way. */
export function growingSum<Item>(valueOf: (item: Item) => number): (list: readonly Item[]) => number {
  let last: readonly Item[] = [];
  const totals = [0];
  return (list) => {
    const shared = sharedLength(list, last);
    [last, totals.length] = [[], shared + 1];
    for (let index = shared; index < list.length; index += 1)
      totals.push((totals[index] ?? 0) + valueOf(list[index] as Item));
    last = list;
    return totals[list.length] ?? 0;
  };
}
