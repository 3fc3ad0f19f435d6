import type { ReactElement } from "react";
import type { RequestListing } from "../../lifecycle/analysis/views/requests.ts";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { Button } from "../common/buttons.tsx";
import { Segments, Select } from "../common/fields.tsx";
import { RowList } from "../common/RowList.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";
import { update, useStore } from "../store.ts";
import { Figures } from "./Figures.tsx";
import { HeldContext } from "./HeldContext.tsx";
import type { Pane } from "./pane.ts";
import { RequestAnatomy } from "./RequestAnatomy.tsx";
import { RequestDiff } from "./RequestDiff.tsx";

const PURPOSES: Record<RequestListing["purpose"], string> = {
  turn: "the conversation",
  compaction: "a compaction",
  llm: "a summary or another side call",
  subagent: "a sub-agent",
};
const VIEWS = { anatomy: "Anatomy", diff: "Diff" };
const count = (value?: number): string | undefined => (value === undefined ? undefined : formatCount(value));

function whyNone({ status, replayed }: TimelineEntry): string {
  if (replayed) return "This turn was replayed from a recording, so nothing was sent.";
  return status === "running"
    ? "Requests appear when the model's turn has ended."
    : "This entry sent nothing to a model.";
}

/** What the model received: the captured request, or else the best evidence of it. */
function RequestPane({ sessionId, entry }: { sessionId: string; entry: TimelineEntry }): ReactElement {
  const chosenId = useStore((state) => state.selection.spanId);
  const view = useStore((state) => state.requestView);
  const loaded = useConversation(sessionId, "requests", { rootId: entry.id });
  return (
    <WhenReady loaded={loaded}>
      {(requests) => {
        const request =
          requests.find(({ id }) => id === chosenId) ??
          requests.findLast(({ purpose }) => purpose === "turn") ??
          requests[0];
        if (!request) {
          const otherwise = <Empty title="No request">{whyNone(entry)}</Empty>;
          return <HeldContext sessionId={sessionId} rootId={entry.id} otherwise={otherwise} />;
        }
        const names = new Map(
          requests.map(({ id, purpose, error }, index) => [
            String(id),
            `Request ${index + 1} of ${requests.length}, for ${PURPOSES[purpose]}${error ? " (failed)" : ""}`,
          ]),
        );
        const isWhole = !request.missing && !request.partial;
        const ref = { sessionId, rootId: entry.id, spanId: request.id };
        return (
          <>
            <div className="bar">
              <Select
                label="Request"
                value={String(request.id)}
                options={[...names.keys()]}
                nameOf={(id) => names.get(id) ?? id}
                onChange={(id) => update({ selection: { rootId: entry.id, spanId: Number(id) } })}
              />
              {isWhole && (
                <Segments
                  label="View of the request"
                  value={view}
                  options={["anatomy", "diff"]}
                  nameOf={(name) => VIEWS[name]}
                  onChange={(requestView) => update({ requestView })}
                />
              )}
              <Button
                label="Raw JSON"
                run={() => update({ selection: { rootId: entry.id, spanId: request.id }, tab: "step" })}
              />
            </div>
            {view === "diff" && isWhole ? (
              <RequestDiff key={request.id} {...ref} />
            ) : (
              <Contents {...ref} request={request} />
            )}
          </>
        );
      }}
    </WhenReady>
  );
}

function Contents({
  request,
  ...ref
}: {
  sessionId: string;
  rootId: number;
  spanId: number;
  request: RequestListing;
}): ReactElement {
  return (
    <>
      <Figures
        figures={{
          Model: request.model,
          API: request.api,
          "Sent to": request.address,
          "Input tokens, as reported": count(request.inputTokens),
          "Of those, cached": count(request.cachedTokens),
          Bytes: count(request.bytes),
          "Items on the wire": request.wire && `${count(request.wire.sentItems)} of ${count(request.items)}`,
          "Prompt-cache key": request.cacheKey && `…${request.cacheKey.slice(-8)}`,
        }}
      />
      {request.error && <p className="notice failure">This attempt failed: {request.error}</p>}
      {request.incomplete && <p className="notice">{request.incomplete}.</p>}
      {request.partial && (
        <p className="notice">
          Partial: these are only the items that were on the wire. The model also had the ones before them, so no
          finding rests on this request.
        </p>
      )}
      {request.missing ? (
        <>
          <RequestAnatomy {...ref} />
          <HeldContext {...ref} otherwise={<p className="notice">Not captured: {request.missing}.</p>} />
        </>
      ) : (
        <>
          <RequestAnatomy {...ref} />
          <RowList
            sessionId={ref.sessionId}
            list="request"
            id={request.id}
            label={request.partial ? "The part that was stored" : "What the model received"}
            empty="The request was empty."
          />
        </>
      )}
    </>
  );
}

export const requestPane: Pane = {
  id: "request",
  title: "Request",
  about: "What the model really received",
  View: (selected) => <RequestPane key={selected.rootId} {...selected} />,
};
