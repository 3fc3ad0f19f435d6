import { RowList } from "../common/RowList.tsx";
import type { Pane } from "./pane.ts";

export const transcriptPane: Pane = {
  id: "transcript",
  title: "Transcript",
  about: "Every message up to the end of this turn",
  needs: "history",
  View: ({ sessionId, rootId, isImported, entry }) => (
    <RowList
      sessionId={sessionId}
      list="transcript"
      id={rootId}
      label={
        entry.kind === "import"
          ? "The history that this session goes on from"
          : isImported
            ? "The context after this turn"
            : "The mirror after this turn"
      }
      empty="Nothing has been mirrored yet."
    />
  ),
};
