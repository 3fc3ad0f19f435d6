import type { ReactElement } from "react";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { describeDiff, DiffView } from "../../report/DiffView.tsx";
import { WhenReady } from "../common/states.tsx";
import { useCall } from "../common/use-query.ts";
import { openSession } from "../sessions/Sessions.tsx";

/** Each assembly of a replayed branch against the original's. */
export function ReplayDiffs({ status: { id: sessionId, replayOf } }: { status: SessionStatus }): ReactElement {
  const loaded = useCall("replayDiffs", { sessionId });
  return (
    <>
      <h2>
        Each assembly against{" "}
        <button type="button" className="link" onClick={() => replayOf && openSession(replayOf.sessionId)}>
          the original
        </button>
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
