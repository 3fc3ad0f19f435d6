// What the window and the worker share about an export.

export const USER_MASK = "[masked]";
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

export interface ExportPreview {
  /** Of the texts that pass the filter. */
  total: number;
  texts: string[];
  /** For each mask, how often it applied. */
  matches: number[];
  textsWithCredentials: number;
}
