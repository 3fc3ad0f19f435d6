import { RowList } from "../common/RowList.tsx";
import type { Pane } from "./pane.ts";

export const transcriptPane: Pane<"transcript"> = {
  id: "transcript",
  title: "Transcript",
  about: "Every message up to the end of this turn",
  needs: "turn",
  View: ({ sessionId, rootId, isImported }) => (
    <RowList
      sessionId={sessionId}
      list="transcript"
      id={rootId}
      label={isImported ? "The context after this turn" : "The mirror after this turn"}
      empty="Nothing has been mirrored yet."
    />
  ),
};
