import type { ReactElement } from "react";

/** Up to a line's end or, in a longer line, wherever the limit falls. */
const PIECE = /[^]{1,4000}(?:\n|$)|[^]{1,20000}/gu;
const LINE_PIXELS = 18;

/** Preformatted text, in pieces that are laid out only as they come into view. */
export function LongText({ children: text, className }: { children: string; className?: string }): ReactElement {
  const pieces = text.match(PIECE) ?? [];
  return (
    <pre className={className} tabIndex={0}>
      {pieces.length <= 1
        ? text
        : pieces.map((piece, index) => (
            <span
              key={index}
              className="piece"
              style={{ containIntrinsicHeight: `auto ${piece.split("\n").length * LINE_PIXELS}px` }}
            >
              {piece}
            </span>
          ))}
    </pre>
  );
}
