import { useState, type ReactElement } from "react";
import type { RequestListing } from "../../lifecycle/analysis/queries.ts";
import type { TimelineEntry } from "../../lifecycle/analysis/timeline.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { Select } from "../common/fields.tsx";
import { RowList } from "../common/RowList.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { useQuery } from "../common/use-query.ts";
import { update } from "../store.ts";
import { Figures } from "./Figures.tsx";

const PURPOSES: Record<RequestListing["purpose"], string> = {
  turn: "the conversation",
  compaction: "a compaction",
  llm: "the engine's llm.complete",
};
const count = (value?: number): string | undefined => (value === undefined ? undefined : formatCount(value));

function whyNone({ status, replayed }: TimelineEntry): string {
  if (replayed) return "This turn was replayed from a recording, so nothing was sent.";
  return status === "running"
    ? "Requests appear when the model's turn has ended."
    : "This entry sent nothing to a model.";
}

/** What the model received, from the captured request alone. */
export function RequestPane({ sessionId, entry }: { sessionId: string; entry: TimelineEntry }): ReactElement {
  const [chosenId, setChosenId] = useState<string>();
  const loaded = useQuery(sessionId, "requests", { rootId: entry.id });
  return (
    <WhenReady loaded={loaded}>
      {(requests) => {
        const request =
          requests.find(({ id }) => String(id) === chosenId) ??
          requests.findLast(({ purpose }) => purpose === "turn") ??
          requests[0];
        if (!request) return <Empty title="No request">{whyNone(entry)}</Empty>;
        const names = new Map(
          requests.map(({ id, purpose }, index) => [
            String(id),
            `Request ${index + 1} of ${requests.length}, for ${PURPOSES[purpose]}`,
          ]),
        );
        return (
          <>
            <div className="bar">
              <Select
                label="Request"
                value={String(request.id)}
                options={[...names.keys()]}
                nameOf={(id) => names.get(id) ?? id}
                onChange={setChosenId}
              />
              <button
                type="button"
                onClick={() => update({ selection: { rootId: entry.id, spanId: request.id }, tab: "step" })}
              >
                Raw JSON
              </button>
            </div>
            <Figures
              figures={{
                "Input tokens, as reported": count(request.inputTokens),
                "Of those, cached": count(request.cachedTokens),
                Bytes: count(request.bytes),
                "Prompt-cache key": request.cacheKey && `…${request.cacheKey.slice(-8)}`,
              }}
            />
            {request.missing ? (
              <p className="notice">Not captured: {request.missing}.</p>
            ) : (
              <RowList
                sessionId={sessionId}
                list="request"
                id={request.id}
                label="What the model received"
                empty="The request was empty."
              />
            )}
          </>
        );
      }}
    </WhenReady>
  );
}
