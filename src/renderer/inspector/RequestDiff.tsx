import type { ReactElement } from "react";
import type { PrefixBreak } from "../../lifecycle/analysis/requests/prefix.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { describeDiff, DiffView } from "../../report/DiffView.tsx";
import { Button } from "../common/buttons.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";
import { TextFind } from "../search/TextFind.tsx";
import { show } from "../store.ts";
import { Figures } from "./Figures.tsx";

/** A request against the one before: where the cacheable prefix breaks, what that cost, and the lines that differ. */
export function RequestDiff({
  sessionId,
  rootId,
  spanId,
}: {
  sessionId: string;
  rootId: number;
  spanId: number;
}): ReactElement {
  const loaded = useConversation(sessionId, "requestChange", { spanId });
  return (
    <WhenReady loaded={loaded}>
      {(change) => {
        if (!change)
          return (
            <Empty title="Nothing to compare with">No request of this kind was captured just before this one.</Empty>
          );
        const { previousTurn, sharedTokens, freshTokens, cachedTokens, broken, newCacheKey, diff } = change;
        const showRow = (index: number): void =>
          show({ rootId, spanId, view: "request", row: { list: "request", id: spanId, index } });
        return (
          <section className="request-diff" aria-label="Against the request before">
            <Figures
              figures={{
                "Cacheable prefix": formatCount(sharedTokens),
                "Cached, as reported": cachedTokens === undefined ? undefined : formatCount(cachedTokens),
                "After the prefix": formatCount(freshTokens),
                "Lost to the break": broken && formatCount(broken.lostTokens),
              }}
            />
            {broken ? (
              <Break broken={broken} onShow={() => showRow(broken.row)} />
            ) : (
              <p className="notice info">The prefix holds: this request only adds to the one before.</p>
            )}
            {newCacheKey && (
              <p className="notice">
                The prompt-cache key is new, so the provider may not find even the shared prefix.
              </p>
            )}
            <header className="bar">
              <h3 className="grow">
                Against the request before{previousTurn && `, in turn ${previousTurn}`}{" "}
                <span className="muted">{describeDiff(diff)}</span>
              </h3>
              <TextFind label="Find in the diff" within=".request-diff" />
            </header>
            <DiffView diff={diff} />
          </section>
        );
      }}
    </WhenReady>
  );
}

function Break({
  broken: { label, leadIn, was, now, lostTokens },
  onShow,
}: {
  broken: PrefixBreak;
  onShow: () => void;
}): ReactElement {
  const side = (name: string, text: string, className: string): ReactElement => (
    <>
      <dt>{name}</dt>
      <dd className="clip">
        {leadIn && `…${leadIn}`}
        <span className={className}>{text || "(it ends here)"}</span>
      </dd>
    </>
  );
  return (
    <div className="notice">
      The prefix breaks in <Button label={label} className="link" run={onShow} />, so {plural(lostTokens, "token")} of
      the request before cannot be reused.
      <dl className="break">
        {side("Was", was, "diff-removed")}
        {side("Now", now, "diff-added")}
      </dl>
    </div>
  );
}
