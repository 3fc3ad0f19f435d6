import { useState, type ReactElement } from "react";
import type { ShownFile } from "../../lifecycle/analysis/worker/open-files.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { TokenChart } from "../chart/TokenChart.tsx";
import { WhenReady } from "../common/states.tsx";
import { useQuery } from "../common/use-query.ts";
import { Composer } from "../composer/Composer.tsx";
import { DebugBanner } from "../debugger/DebugBanner.tsx";
import { FileBar } from "../files/FileControls.tsx";
import { Inspector } from "../inspector/Inspector.tsx";
import { useStore } from "../store.ts";
import { SupervisedBanner } from "../supervision/SupervisedBanner.tsx";
import { NEWEST_ENTRIES } from "../timeline/newest.ts";
import { Timeline } from "../timeline/Timeline.tsx";
import { Split } from "./Split.tsx";
import { UntriedCodex } from "./UntriedCodex.tsx";

export function SessionView({ status, file }: { status: SessionStatus; file?: ShownFile }): ReactElement {
  const [limit, setLimit] = useState(NEWEST_ENTRIES.limit);
  const selectedId = useStore((state) => state.selection.rootId);
  const [counts, setCounts] = useState(false);
  const loaded = useQuery(status.id, "timeline", counts ? { limit, including: selectedId } : NEWEST_ENTRIES);
  if (!counts && loaded.state === "ready") setCounts(true);

  return (
    <>
      <WhenReady loaded={loaded}>
        {({ entries, total }) => {
          const selected = entries.find(({ id }) => id === selectedId) ?? entries.at(-1);
          const showEarlier = total > entries.length ? (): void => setLimit(limit + NEWEST_ENTRIES.limit) : undefined;
          return (
            <>
              <TokenChart entries={entries} selectedId={selected?.id} />
              <UntriedCodex version={status.codexVersion} />
              <SupervisedBanner status={status} />
              <DebugBanner status={status} entries={entries} />
              <Split name="conversation" left={{ defaultSize: 370, minSize: 260 }} minRightSize={400}>
                <Timeline status={status} entries={entries} selectedId={selected?.id} showEarlier={showEarlier} />
                <Inspector status={status} entry={selected} />
              </Split>
              {file && <FileBar file={file} entry={selected} />}
            </>
          );
        }}
      </WhenReady>
      {!file && <Composer status={status} />}
    </>
  );
}
