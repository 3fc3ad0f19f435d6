import type { ReactElement } from "react";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { describeDiff, DiffView } from "../../report/DiffView.tsx";
import { Button } from "../common/buttons.tsx";
import { WhenReady } from "../common/states.tsx";
import { useLive } from "../queries.ts";
import { openSession } from "../sessions/Sessions.tsx";
import type { Pane } from "./pane.ts";

/** Each assembly of a replayed branch against the original's. */
function ReplayDiffPane({ status: { id: sessionId, replayOf } }: { status: SessionStatus }): ReactElement {
  const loaded = useLive(sessionId, "replayDiffs", { sessionId });
  return (
    <>
      <h2>
        Each assembly against{" "}
        <Button label="the original" className="link" run={() => replayOf && openSession(replayOf.sessionId)} />
      </h2>
      <WhenReady loaded={loaded}>
        {(turns) =>
          turns.map(({ turn, diff }) => (
            <details key={turn} open={turn === replayOf?.turn}>
              <summary>
                Turn {turn}: <span className="muted">{diff ? describeDiff(diff) : "not assembled on both sides"}</span>
              </summary>
              {diff && <DiffView diff={diff} />}
            </details>
          ))
        }
      </WhenReady>
    </>
  );
}

export const replayDiffPane: Pane = {
  id: "diff",
  title: "Replay diff",
  about: "Each assembly against that of the original session",
  findable: true,
  isFor: ({ replayOf }) => replayOf !== undefined,
  View: ReplayDiffPane,
};
