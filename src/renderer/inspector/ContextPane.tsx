import type { ReactElement } from "react";
import type { ContextSummary } from "../../lifecycle/analysis/context/context-entries.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { RowList } from "../common/RowList.tsx";
import { Empty, ErrorNotice, WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";
import { Figures } from "./Figures.tsx";
import type { Pane } from "./pane.ts";

interface Props {
  sessionId: string;
  rootId: number;
}

const MODE_NOTES: Record<NonNullable<ContextSummary["mode"]>, string> = {
  none: "The prompt goes as typed, and Codex's thread supplies the history.",
  "per-turn": "The assembly is written into this turn's prompt, on top of what Codex's thread holds.",
  "thread-bootstrap": "The assembly is written into a new thread's first prompt; later prompts go as typed.",
  structured: "The assembly goes as real history items, so the model has nothing else of the past.",
};

/** What the engine assembled, against the mirror, and what was projected from it. */
export function ContextPane({ sessionId, rootId }: Props): ReactElement {
  const loaded = useConversation(sessionId, "context", { rootId });
  return (
    <WhenReady loaded={loaded}>
      {(summary) => {
        if (!summary)
          return (
            <Empty title="Nothing has been assembled">This turn has not reached the engine's assemble step.</Empty>
          );
        const { mode, newThread, fallback, estimatedTokens, droppedButInThread, lostInProjection } = summary;
        return (
          <>
            <Figures
              figures={{
                Mirror: plural(summary.mirrorMessages, "message"),
                Assembled: plural(summary.assembledMessages, "message"),
                "Tokens, counted": formatCount(summary.assembledTokens),
                "Engine's estimate": estimatedTokens === undefined ? undefined : formatCount(estimatedTokens),
                Projection: mode,
              }}
            />
            {mode && (
              <p className="muted">
                {MODE_NOTES[mode]} {newThread && `A new thread begins: ${newThread}.`}
              </p>
            )}
            {fallback && (
              <ErrorNotice>The engine's assemble failed, so the turn went on without it: {fallback}</ErrorNotice>
            )}
            {droppedButInThread > 0 && (
              <p className="notice">
                The model still saw {plural(droppedButInThread, "message")} that the engine dropped, because Codex's
                thread holds them.
              </p>
            )}
            {lostInProjection > 0 && (
              <p className="notice">The projection dropped or cut {plural(lostInProjection, "assembled message")}.</p>
            )}
            <RowList
              sessionId={sessionId}
              list="context"
              id={rootId}
              label="Assembly against the mirror"
              empty="There is no history yet."
            />
            <RowList
              sessionId={sessionId}
              list="projected"
              id={rootId}
              label="Projected input"
              empty="Nothing has been projected yet."
            />
          </>
        );
      }}
    </WhenReady>
  );
}

export const contextPane: Pane<"context"> = {
  id: "context",
  title: "Context",
  needs: "turn",
  notInFiles: "what an engine assembled",
  View: ContextPane,
};
