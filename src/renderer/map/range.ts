/** A stretch of the conversation. Turn 1 lies between 0 and 1. */
export interface Range {
  start: number;
  end: number;
}

const NARROWEST = 3;

/** Moved to lie within the conversation. Undefined where it takes in all of it. */
export function within(turns: number, { start, end }: Range): Range | undefined {
  const span = Math.max(NARROWEST, end - start);
  const from = Math.max(0, Math.min((start + end - span) / 2, turns - span));
  return span >= turns ? undefined : { start: from, end: from + span };
}

/** `about` stays where it is on the screen. */
export function zoomed({ start, end }: Range, factor: number, about = (start + end) / 2): Range {
  const scale = Math.max(1 / factor, NARROWEST / (end - start));
  return { start: about - (about - start) * scale, end: about + (end - about) * scale };
}

export const moved = ({ start, end }: Range, by: number): Range => ({ start: start + by, end: end + by });
