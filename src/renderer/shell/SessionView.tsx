import { useState, type ReactElement } from "react";
import type { ShownFile } from "../../lifecycle/analysis/worker/open-files.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { CommandGroup } from "../commands/commands.ts";
import { WhenReady } from "../common/states.tsx";
import { Composer } from "../composer/Composer.tsx";
import { DebugBanner } from "../debugger/DebugBanner.tsx";
import { FileBar } from "../files/FileControls.tsx";
import { Inspector } from "../inspector/Inspector.tsx";
import { ContextMap } from "../map/ContextMap.tsx";
import { useConversation } from "../queries.ts";
import { useStore } from "../store.ts";
import { SupervisedBanner } from "../supervision/SupervisedBanner.tsx";
import { NEWEST_ENTRIES } from "../timeline/newest.ts";
import { Timeline } from "../timeline/Timeline.tsx";
import { TraceSelection } from "../trace/TraceSelection.tsx";
import { Split } from "./Split.tsx";
import { UntriedCodex } from "./UntriedCodex.tsx";

export function SessionView({ status, file }: { status: SessionStatus; file?: ShownFile }): ReactElement {
  const [limit, setLimit] = useState(NEWEST_ENTRIES.limit);
  const selectedId = useStore((state) => state.selection.rootId);
  const [counts, setCounts] = useState(false);
  const args = counts ? { limit, including: selectedId, bySource: false } : NEWEST_ENTRIES;
  const loaded = useConversation(status.id, "timeline", args, { keepPrevious: true });
  if (!counts && loaded.state === "ready") setCounts(true);
  const isPrevious = loaded.state === "ready" && loaded.isPrevious;

  return (
    <>
      <WhenReady loaded={loaded}>
        {({ entries, total, gapAt }) => {
          const chosen = entries.find(({ id }) => id === selectedId);
          // A link can lead to an entry that is not here yet, and the newest must not stand in for it.
          const isAwaited = selectedId !== undefined && !chosen && isPrevious;
          const selected = chosen ?? (isAwaited ? undefined : entries.at(-1));
          const showEarlier = total > entries.length ? (): void => setLimit(limit + NEWEST_ENTRIES.limit) : undefined;
          return (
            <>
              <ContextMap status={status} selectedId={selected?.id} />
              <UntriedCodex version={status.codexVersion} />
              <SupervisedBanner status={status} />
              <DebugBanner status={status} entries={entries} />
              <Split name="conversation" left={{ defaultSize: "30.6%", minSize: 260 }} minRightSize={400}>
                <CommandGroup value="Conversation">
                  <Timeline
                    status={status}
                    entries={entries}
                    selectedId={selected?.id}
                    showEarlier={showEarlier}
                    gapAt={gapAt}
                  />
                </CommandGroup>
                <Inspector status={status} entry={selected} isAwaited={isAwaited} />
              </Split>
              {file && <FileBar file={file} entry={selected} />}
            </>
          );
        }}
      </WhenReady>
      <TraceSelection />
      {!file && (
        <CommandGroup value="Composer">
          <Composer status={status} />
        </CommandGroup>
      )}
    </>
  );
}
