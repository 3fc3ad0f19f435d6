import type { ReactElement, ReactNode } from "react";
import { EVIDENCE } from "../../lifecycle/domain/views/pin.ts";
import { RowList } from "../common/RowList.tsx";
import { WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";

interface Props {
  sessionId: string;
  rootId: number;
  /** Is shown where nothing tells. */
  otherwise: ReactNode;
}

/** What the model held in a turn whose request was not captured. */
export function HeldContext({ sessionId, rootId, otherwise }: Props): ReactElement {
  const loaded = useConversation(sessionId, "evidence", { rootId });
  return (
    <WhenReady loaded={loaded}>
      {(known) =>
        known && known.evidence !== "captured" ? (
          <>
            <p className="notice">
              The request was not captured. This is what the model held at the end of the turn, going by{" "}
              {EVIDENCE[known.evidence]}. {known.doubt && `${known.doubt}.`}
            </p>
            <RowList sessionId={sessionId} list="held" id={rootId} label="What the model held" empty="Nothing." />
          </>
        ) : (
          otherwise
        )
      }
    </WhenReady>
  );
}
