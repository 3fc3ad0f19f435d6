import { useState, type ReactElement } from "react";
import type { Overview } from "../../lifecycle/analysis/views/overview.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { Pager } from "../common/Pager.tsx";
import { Empty, WhenReady } from "../common/states.tsx";
import { inputOf } from "../common/tokens.ts";
import { Figures } from "../inspector/Figures.tsx";
import type { Pane, Selected } from "../inspector/pane.ts";
import { useConversation } from "../queries.ts";
import { useStore } from "../store.ts";
import { CompactionCards } from "./CompactionCards.tsx";
import "./overview.css";
import { Problems } from "./Problems.tsx";

const PAGE_SIZE = 6;

function figuresOf({ turns, spent, cost }: Overview): Record<string, string | undefined> {
  const input = spent ? inputOf(spent) : 0;
  return {
    Turns: formatCount(turns),
    Input: spent ? `${formatCount(input)} tokens` : "not counted",
    Cached: spent && input > 0 ? `${Math.round((spent.cacheRead / input) * 100)}%` : undefined,
    Output: spent && `${formatCount(spent.output)} tokens`,
    Cost: cost?.amount,
  };
}

/** What a session or a file opens on: what went wrong, what each compaction did, and what it all cost. */
function OverviewPane({ status, findings }: Selected): ReactElement {
  const [offset, setOffset] = useState(0);
  const loaded = useConversation(
    status.id,
    "overview",
    { offset, limit: PAGE_SIZE, providers: status.setup.providers },
    { keepPrevious: true },
  );
  return (
    <>
      {loaded.data && <Figures figures={figuresOf(loaded.data)} notes={{ Cost: loaded.data.cost?.grounds }} />}
      <Problems loaded={findings} failed={loaded.data?.failed} />
      <WhenReady loaded={loaded}>
        {({ compactionCount: total, compactions }) => (
          <section aria-label="Compactions">
            <div className="bar">
              <h2 className="grow">What each compaction did</h2>
              <Pager
                of="compactions"
                offset={offset}
                pageSize={PAGE_SIZE}
                total={total}
                onChange={(to) => setOffset(Math.max(0, to))}
              />
            </div>
            {total === 0 && <p className="muted">Nothing has been compacted.</p>}
            <div className="compaction-cards">
              {compactions.map((compaction, index) => (
                <CompactionCards key={offset + index} status={status} compaction={compaction} />
              ))}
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

export const overviewPane: Pane<"overview"> = {
  id: "overview",
  title: "Overview",
  about: "What went wrong, what each compaction lost, and what it all cost",
  View: OnceRead,
};
