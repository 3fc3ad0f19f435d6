import type { ReactElement } from "react";
import { RowList } from "../common/RowList.tsx";
import type { Pane } from "./pane.ts";

export function InstructionsPane({ sessionId, rootId }: { sessionId: string; rootId: number }): ReactElement {
  return (
    <div className="instructions">
      <RowList
        sessionId={sessionId}
        list="instructions"
        id={rootId}
        label="Instructions by source"
        empty="The instructions have not been built yet."
        fromStart
      />
    </div>
  );
}

export const instructionsPane: Pane = {
  id: "instructions",
  title: "Instructions",
  about: "Who added what to the instructions, and whether it reached the model",
  needs: "turn",
  isFor: (_status, has) => has("request"),
  View: InstructionsPane,
};
