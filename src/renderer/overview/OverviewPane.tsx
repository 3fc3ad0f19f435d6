import { useState, type ReactElement } from "react";
import type { Overview } from "../../lifecycle/analysis/views/overview.ts";
import { CALL_KINDS } from "../../lifecycle/domain/calls.ts";
import { describeCost, groundsOf } from "../../lifecycle/domain/totals.ts";
import { formatCount, plural } from "../../lifecycle/support/basics.ts";
import { figuresOf, Unseen } from "../common/bill-figures.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { VirtualRows } from "../common/VirtualRows.tsx";
import { Figures } from "../inspector/Figures.tsx";
import type { Pane, Selected } from "../inspector/pane.ts";
import { useConversation } from "../queries.ts";
import { useStore } from "../store.ts";
import { CompactionCards } from "./CompactionCards.tsx";
import "./overview.css";
import { Problems } from "./Problems.tsx";

const LOADED_CARDS = 10;

function Bill({ turns, bill: { totals, kinds, unseen } }: Overview): ReactElement {
  const figures = totals.requests > 0 ? figuresOf(totals) : { Input: "not counted" };
  const byKind = kinds.map(
    (each) =>
      `${CALL_KINDS[each.key]} ${each.unpriced < each.requests ? describeCost(each) : plural(each.inputTokens, "token")}`,
  );
  return (
    <>
      <Figures figures={{ Turns: formatCount(turns), ...figures }} />
      <p className="muted">
        {[kinds.length > 1 && `${byKind.join(", ")}.`, groundsOf(totals)].filter(Boolean).join(" ")}
      </p>
      <Unseen sentences={unseen} />
    </>
  );
}

/** What a session or a file opens on: what went wrong, what each compaction did, and what it all cost. */
function OverviewPane({ status, findings }: Selected): ReactElement {
  const [offset, setOffset] = useState(0);
  const loaded = useConversation(status.id, "overview", { offset, limit: LOADED_CARDS }, { keepPrevious: true });
  return (
    <>
      {loaded.data && <Bill {...loaded.data} />}
      <Problems loaded={findings} failed={loaded.data?.failed} />
      <WhenReady loaded={loaded}>
        {({ compactionCount: total, compactions, offset: first }) => (
          <section aria-label="Compactions">
            <h2>What each compaction did</h2>
            {total === 0 && <p className="muted">Nothing has been compacted.</p>}
            <div className="compaction-cards">
              <VirtualRows
                total={total}
                rows={compactions}
                offset={first}
                loaded={LOADED_CARDS}
                rowHeight={170}
                onNeed={setOffset}
              >
                {(compaction, position) => <CompactionCards key={position} status={status} compaction={compaction} />}
              </VirtualRows>
            </div>
          </section>
        )}
      </WhenReady>
    </>
  );
}

/** Totals of a file's start would mislead, and working them out again and again would slow the reading. */
function OnceRead(selected: Selected): ReactElement {
  const isReading = useStore((state) => state.app?.file?.progress !== undefined);
  return isReading ? (
    <Empty title="Reading the file…">The other panes show its start.</Empty>
  ) : (
    <OverviewPane {...selected} />
  );
}

export const overviewPane: Pane = {
  id: "overview",
  title: "Overview",
  about: "What went wrong, what each compaction lost, and what it all cost",
  View: OnceRead,
};
