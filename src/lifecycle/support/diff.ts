import { structuredPatch } from "diff";
import { clipped } from "./basics.ts";

/** Diffing is quadratic in the number of changes. */
const MAX_EDITS = 4000;
const MAX_LINES = 400;
const MAX_LINE_CHARS = 400;

export interface Diff {
  added: number;
  removed: number;
  /** Unified format: each line starts with `+`, `-`, a space or `@`. */
  lines: string[];
  omittedLines: number;
}

export function diffTexts(before: string, after: string): Diff {
  const patch = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", { context: 2, maxEditLength: MAX_EDITS });
  const replaced = (): string[] => [
    ...before.split("\n").map((line) => `-${line}`),
    ...after.split("\n").map((line) => `+${line}`),
  ];
  const lines = patch?.hunks.flatMap((hunk) => [`@ line ${hunk.newStart}`, ...hunk.lines]) ?? replaced();
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return {
    added: count("+"),
    removed: count("-"),
    lines: lines.slice(0, MAX_LINES).map((line) => clipped(line, MAX_LINE_CHARS)),
    omittedLines: Math.max(0, lines.length - MAX_LINES),
  };
}
