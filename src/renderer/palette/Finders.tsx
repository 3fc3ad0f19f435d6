import { Search, SquareChevronRight } from "lucide-react";
import { useState, type ReactElement } from "react";
import { worstOf } from "../../lifecycle/domain/views/blame.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { SessionSearch, TrailBar, visit, type Trail } from "../search/SessionSearch.tsx";
import { update, useStore } from "../store.ts";
import { Palette } from "./Palette.tsx";

type Overlay = "palette" | "search";

/** The toolbar's ways to find things: the count of findings, the search of all sessions and the command palette. */
export function Finders(): ReactElement {
  const findings = useStore((state) => state.findings);
  const [overlay, setOverlay] = useState<Overlay>();
  const [trail, setTrail] = useState<Trail>();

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
        <Button
          label={plural(findings.length, "finding")}
          className={`toned tone-${worstOf(findings)?.severity}`}
          run={() => update({ view: "session", tab: "findings" })}
        />
      )}
      <IconButton icon={Search} label="Search all sessions" keys={["Ctrl+Shift+F"]} run={() => setOverlay("search")} />
      <IconButton
        icon={SquareChevronRight}
        label="Command palette"
        keys={["Ctrl+K", "Ctrl+Shift+P"]}
        run={() => setOverlay("palette")}
      />
      {overlay === "palette" && <Palette onClose={close} />}
      {overlay === "search" && <SessionSearch initial={trail?.text} onChoose={follow} onClose={close} />}
    </>
  );
}
