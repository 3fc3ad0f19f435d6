import type { ReactNode } from "react";
import { meaningOf } from "./terms.ts";

/** A word that explains itself on hover and on focus, if it is one of the window's terms. */
export function Term({ children: word }: { children: string }): ReactNode {
  const meaning = meaningOf(word);
  return meaning ? (
    <dfn tabIndex={0} title={meaning}>
      {word}
    </dfn>
  ) : (
    word
  );
}
