import { scaleLinear } from "d3-scale";

type Extent = [from: number, to: number];

export interface Axis {
  /** Where a value is drawn. One beyond the axis is drawn at its end. */
  at: (value: number) => number;
  ticks: number[];
  low: number;
  high: number;
}

/** An axis between round values that take in `values`, with about `count` ticks. */
export function axisOf([min, max]: Extent, pixels: Extent, count: number): Axis {
  const scale = scaleLinear([min, max > min ? max : min + 1], pixels)
    .nice(count)
    .clamp(true);
  const [low = min, high = max] = scale.domain();
  return { at: scale, ticks: scale.ticks(count), low, high };
}
