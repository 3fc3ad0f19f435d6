/** The start of a text, never ending in half a surrogate pair. */
export function head(text: string, length: number): string {
  if (text.length <= length) return text;
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? length - 1 : length);
}

export function sum<T>(items: readonly T[], amount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amount(item);
  return total;
}

/** Not by `Intl`, whose first use holds up a process for longer than the window takes to draw. */
export const formatCount = (count: number): string => String(Math.round(count)).replace(/\B(?=(?:\d{3})+$)/g, ",");

export const formatShare = (share: number): string => `${Math.round(share * 100)}%`;

/** In local time, as in "Mar 01 2026 09:00". */
export const formatTime = (time: number): string => new Date(time).toString().slice(4, 21);

export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatDuration(ms: number): string {
  if (ms < 0.05) return "<0.1 ms";
  return ms < 1000 ? `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** The first index below `length` that passes a test which all later ones pass too, or else `length`. */
export function firstWhere(length: number, passes: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The start of the sorted list, without sorting the rest. */
export function firstFew<T>(items: Iterable<T>, count: number, compare: (a: T, b: T) => number): T[] {
  const first: T[] = [];
  for (const item of items) {
    if (first.length === count && compare(item, first[count - 1] as T) >= 0) continue;
    first.splice(
      firstWhere(first.length, (at) => compare(item, first[at] as T) < 0),
      0,
      item,
    );
    first.splice(count);
  }
  return first;
}

/** As in 950, 1.5K and 2M. */
export function shortCount(count: number): string {
  const [size, unit] = count >= 999_950 ? [1e6, "M"] : count >= 1000 ? [1e3, "K"] : [1, ""];
  return `${Number((count / size).toFixed(1))}${unit}`;
}

export const clipped = (text: string, length: number): string =>
  text.length > length ? `${head(text, length)}…` : text;
