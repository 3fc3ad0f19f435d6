import { useEffect, useState, type ReactElement } from "react";
import { Button } from "../common/buttons.tsx";
import { update } from "../store.ts";
import "./trace.css";

const GAP = 4;
const BUTTON = { width: 90, height: 30 };

interface Offer {
  text: string;
  left: number;
  top: number;
}

function offerForSelection(): Offer | undefined {
  const selection = getSelection();
  const text = selection?.toString().trim();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  // What is selected in a field has no rectangles, and is being typed rather than read.
  const end = range && [...range.getClientRects()].at(-1);
  if (!text || !end || range.collapsed || range.startContainer.parentElement?.closest("dialog")) return undefined;
  const fitsBelow = end.bottom + GAP + BUTTON.height < innerHeight;
  const top = fitsBelow ? end.bottom + GAP : end.top - BUTTON.height;
  return { text, left: Math.min(end.right, innerWidth - BUTTON.width), top };
}

/** Offers to trace whatever text is selected, beside it. */
export function TraceSelection(): ReactElement | undefined {
  const [offer, setOffer] = useState<Offer>();
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    for (const event of ["selectionchange", "scroll", "resize"])
      addEventListener(event, () => setOffer(offerForSelection()), options);
    return () => listening.abort();
  }, []);
  if (!offer) return undefined;

  const { text, ...position } = offer;
  function trace(): void {
    getSelection()?.removeAllRanges();
    update({ tab: "pins", traced: text });
  }
  return (
    <Button
      label="Trace this"
      keys={["Ctrl+Shift+T"]}
      title="When did the model have this text, and what lost it? (Ctrl+Shift+T)"
      className="trace-selection"
      style={position}
      run={trace}
      // A press would end the selection, and with it this button.
      onMouseDown={(event) => event.preventDefault()}
    />
  );
}
