import { MASK } from "../support/credentials.ts";

// What the window and the worker share about an export.

export const USER_MASK = "[masked]";
/** Splits a text so that the marks of masking have the odd indexes. */
export const MARKS = new RegExp(`(${[MASK, USER_MASK].map((mark) => mark.replace(/[[\]]/g, "\\$&")).join("|")})`);
export const MIN_MASK_CHARS = 3;

export interface ExportRequest {
  title: string;
  pins: string[];
  /** Each is one line of text, matched in any letter case. */
  masks: string[];
}

export interface PreviewRange {
  filter: string;
  offset: number;
  limit: number;
}

/** A mask that is still found in the finished file, with the first few texts that hold it. */
export interface Remainder {
  mask: string;
  texts: string[];
}

export interface ExportPreview {
  /** Of the texts that pass the filter. */
  total: number;
  /** Those from `offset` on. */
  offset: number;
  texts: string[];
  /** How often each mask applied. */
  matches: { mask: string; count: number }[];
  remains: Remainder[];
  textsWithCredentials: number;
}

export const describeRemainder = ({ mask, texts }: Remainder): string =>
  `“${mask}” remains among the recording's own words: ${texts.join(", ")}.`;
