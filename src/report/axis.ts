const STEP_FACTORS = [1, 2, 2.5, 5, 10];

/** Round tick values from zero to at least `max`, about `count` of them. */
export function ticksUpTo(max: number, count: number): number[] {
  const rough = Math.max(max, count) / count;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * (STEP_FACTORS.find((factor) => factor * magnitude >= rough) ?? 1);
  return Array.from({ length: Math.ceil(Math.max(max, 1) / step) + 1 }, (_unused, index) => index * step);
}

/** As `ticksUpTo`, but from the round value below `min`. */
export function ticksBetween(min: number, max: number, count: number): number[] {
  const [, step = 1] = ticksUpTo(max - min, count);
  const first = Math.floor(min / step);
  return Array.from(
    { length: Math.max(1, Math.ceil(max / step) - first) + 1 },
    (_unused, index) => (first + index) * step,
  );
}

/** As in 950, 1.5K and 2M. */
export function shortCount(count: number): string {
  const [size, unit] = count >= 999_950 ? [1e6, "M"] : count >= 1000 ? [1e3, "K"] : [1, ""];
  return `${Number((count / size).toFixed(1))}${unit}`;
}
