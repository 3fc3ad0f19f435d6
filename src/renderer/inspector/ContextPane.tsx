import type { ReactElement, ReactNode } from "react";
import type { ContextSummary } from "../../lifecycle/analysis/context/context-entries.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { RowList } from "../common/RowList.tsx";
import { Empty, ErrorNotice, WhenReady } from "../common/states.tsx";
import { Term } from "../common/Term.tsx";
import { useConversation } from "../queries.ts";
import type { Pane } from "./pane.ts";

interface Props {
  sessionId: string;
  rootId: number;
  isImported?: boolean;
}

const MODE_NOTES: Record<NonNullable<ContextSummary["mode"]>, string> = {
  none: "The prompt goes as typed, and Codex's thread supplies the history.",
  "per-turn": "The assembly is written into this turn's prompt, on top of what Codex's thread holds.",
  "thread-bootstrap": "The assembly is written into a new thread's first prompt; later prompts go as typed.",
  structured: "The assembly goes as real history items, so the model has nothing else of the past.",
};

function Stage({ term, value, children }: { term: string; value: string; children: ReactNode }): ReactElement {
  return (
    <li>
      <span>
        <Term>{term}</Term> <strong>{value}</strong>
      </span>
      <small className="muted">{children}</small>
    </li>
  );
}

/** What the engine assembled, against the mirror, and what was projected from it. */
export function ContextPane({ sessionId, rootId, isImported }: Props): ReactElement {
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
            <ol className="stages" aria-label="From the transcript to the model">
              <Stage term="Mirror" value={plural(summary.mirrorMessages, "message")}>
                The whole transcript
              </Stage>
              <Stage term="Assembly" value={plural(summary.assembledMessages, "message")}>
                What the engine picked: {plural(summary.assembledTokens, "token")}
                {estimatedTokens !== undefined && ` (its estimate: ${formatCount(estimatedTokens)})`}
              </Stage>
              <Stage term="Projection" value={mode ?? (isImported ? "not recorded" : "not yet")}>
                How that reaches the model
              </Stage>
            </ol>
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
                The engine left out {plural(droppedButInThread, "message")} that the model got anyway, because Codex
                sends its own thread with every request.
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

export const contextPane: Pane = {
  id: "context",
  title: "Context",
  about: "What the engine picked from the transcript, and how that was handed to the runtime",
  needs: "turn",
  isFor: (_status, has) => has("assembly"),
  View: ContextPane,
};
