/** One measurement of the product, beside a baseline from the same run. */
export interface Figure {
  what: string;
  unit: string;
  product: number;
  baseline: number;
  /** What the baseline is, such as "a bare app-server". */
  against: string;
  /** The highest ratio of product to baseline that counts as a pass. */
  atMost?: number;
}

/** The default export of each `NAME.bench.ts`. It is given an empty folder, which is removed afterwards. */
export type Benchmark = (scratch: string) => AsyncIterable<Figure>;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of each side, after one warm-up. The sides take turns, so that load on the machine hits both. */
export async function race(
  sides: { product: () => unknown; baseline: () => unknown },
  runs = 15,
): Promise<Pick<Figure, "unit" | "product" | "baseline">> {
  const product: number[] = [];
  const baseline: number[] = [];
  for (let run = 0; run <= runs; run += 1) {
    baseline.push(await millisecondsOf(sides.baseline));
    product.push(await millisecondsOf(sides.product));
  }
  return { unit: "ms", product: median(product.slice(1)), baseline: median(baseline.slice(1)) };
}
