import { Search, SquareChevronRight } from "lucide-react";
import { useEffect, useState, type ReactElement } from "react";
import { plural } from "../../lifecycle/support/basics.ts";
import { IconButton } from "../common/fields.tsx";
import { SessionSearch, TrailBar, visit, type Trail } from "../search/SessionSearch.tsx";
import { update, useStore } from "../store.ts";
import { Palette } from "./Palette.tsx";

type Overlay = "palette" | "search";

function overlayFor({ ctrlKey, metaKey, shiftKey, key }: KeyboardEvent): Overlay | undefined {
  const chord = (ctrlKey || metaKey) && `${shiftKey ? "Shift+" : ""}${key.toUpperCase()}`;
  if (chord === "K" || chord === "Shift+P") return "palette";
  return chord === "Shift+F" ? "search" : undefined;
}

/** The toolbar's ways to find things: the count of findings, the search of all sessions and the command palette. */
export function Finders(): ReactElement {
  const findings = useStore((state) => state.findings);
  const [overlay, setOverlay] = useState<Overlay>();
  const [trail, setTrail] = useState<Trail>();
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const wanted = overlayFor(event);
      if (wanted && !document.querySelector("dialog[open]:not(.picker)")) setOverlay(wanted);
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  const close = (): void => setOverlay(undefined);
  function follow(next?: Trail): void {
    close();
    setTrail(next);
    if (next) visit(next);
  }
  return (
    <>
      {trail && <TrailBar trail={trail} onChange={follow} />}
      {findings[0] && !trail && (
        <button
          type="button"
          className={`toned tone-${findings[0].severity}`}
          onClick={() => update({ view: "session", tab: "findings" })}
        >
          {plural(findings.length, "finding")}
        </button>
      )}
      <IconButton icon={Search} label="Search all sessions" keys="Ctrl+Shift+F" onClick={() => setOverlay("search")} />
      <IconButton
        icon={SquareChevronRight}
        label="Command palette"
        keys="Ctrl+K"
        onClick={() => setOverlay("palette")}
      />
      {overlay === "palette" && <Palette onClose={close} />}
      {overlay === "search" && <SessionSearch initial={trail?.text} onChoose={follow} onClose={close} />}
    </>
  );
}
