import { neutralize } from "../domain/projection/format.ts";
import { replaced, type Range } from "../support/credentials.ts";
import { mask } from "../support/secrets.ts";
import { MARKS, USER_MASK, type ExportPreview } from "./export-request.ts";

/** In any letter case, and as JSON and a projection spell it. */
function patternFor(text: string): RegExp {
  const escaped = JSON.stringify(text).slice(1, -1);
  const spellings = new Set([escaped, neutralize(escaped), text, neutralize(text)]);
  return new RegExp([...spellings].map((each) => each.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|"), "giu");
}

/** Those of `texts` that hold `wanted`. The marks that masking leaves do not count. */
export function textsHolding(texts: string[], wanted: string): string[] {
  const pattern = patternFor(wanted);
  const holds = (text: string): boolean => text.search(pattern) >= 0;
  return texts.filter((text) => holds(text) && text.split(MARKS).some((part, at) => at % 2 === 0 && holds(part)));
}

/** The texts that the user named for an export. */
export class UserMasks {
  readonly #masks: { text: string; pattern: RegExp; count: number }[];

  constructor(masks: string[]) {
    this.#masks = masks.map((text) => ({ text, pattern: patternFor(text), count: 0 }));
  }

  /** How often each has applied. */
  get matches(): ExportPreview["matches"] {
    return this.#masks.map(({ text, count }) => ({ mask: text, count }));
  }

  /** Masks credentials too, since a secret may have become known after it was recorded. */
  apply(text: string): string {
    const safe = mask(text);
    // Masks may overlap, so each looks at the original.
    const ranges = this.#masks.flatMap((each) => {
      const found = [...safe.matchAll(each.pattern)].map(({ index, 0: { length } }): Range => [index, index + length]);
      each.count += found.length;
      return found;
    });
    return replaced(safe, ranges, () => USER_MASK);
  }
}
