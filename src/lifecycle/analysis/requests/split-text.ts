interface Piece<Label> {
  text: string;
  label: Label;
}

/** A short piece could also be a few words of something else, so it only counts between line breaks or tags. */
function standsAlone(text: string, start: number, end: number): boolean {
  return /^[\n>]?$/.test(text.charAt(start - 1)) && /^[\n<]?$/.test(text.charAt(end));
}

function positionOf(wanted: string, text: string): number {
  let start = text.indexOf(wanted);
  while (start >= 0 && !standsAlone(text, start, start + wanted.length)) start = text.indexOf(wanted, start + 1);
  return start;
}

/**
 * Cuts a text at the known pieces that it was joined from, the longest first. What lies between them has no label.
 * The slices always add up to the text.
 */
export function splitByKnownText<Label>(text: string, known: Piece<Label>[]): Piece<Label | undefined>[] {
  const cut = (rest: string, [piece, ...others]: Piece<Label>[]): Piece<Label | undefined>[] => {
    if (!piece || rest === "") return rest === "" ? [] : [{ text: rest, label: undefined }];
    const start = positionOf(piece.text, rest);
    if (start < 0) return cut(rest, others);
    return [...cut(rest.slice(0, start), others), piece, ...cut(rest.slice(start + piece.text.length), others)];
  };
  return cut(
    text,
    known.filter((piece) => piece.text !== "").toSorted((a, b) => b.text.length - a.text.length),
  );
}

/** Joins each slice that `isGlue` to the one before it or, at the start, to the one after it. */
export function mergeAdjacent<Label>(slices: Piece<Label>[], isGlue: (slice: Piece<Label>) => boolean): Piece<Label>[] {
  const joined: Piece<Label>[] = [];
  for (const slice of slices) {
    const last = joined.at(-1);
    if (last && (isGlue(slice) || isGlue(last))) {
      joined[joined.length - 1] = { text: last.text + slice.text, label: (isGlue(slice) ? last : slice).label };
    } else joined.push(slice);
  }
  return joined;
}
