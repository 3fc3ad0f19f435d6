import { useEffect, type KeyboardEvent, type ReactElement, type ReactNode } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/timeline.ts";
import type { SessionStatus } from "../../lifecycle/session/session.ts";
import { RowList } from "../common/RowList.tsx";
import { Empty } from "../common/states.tsx";
import { dataOf, useQuery } from "../common/use-query.ts";
import { ReplayDiffs } from "../debugger/ReplayDiffs.tsx";
import { update, useStore, type TabId } from "../store.ts";
import { CompactionPane } from "./CompactionPane.tsx";
import { ContextPane, InstructionsPane } from "./ContextPane.tsx";
import { FindingsPane } from "./FindingsPane.tsx";
import "./inspector.css";
import { PinsPane } from "./PinsPane.tsx";
import { RequestPane } from "./RequestPane.tsx";
import { StepPane } from "./StepPane.tsx";

interface Selected {
  status: SessionStatus;
  sessionId: string;
  entry: TimelineEntry;
  rootId: number;
  spanId?: number;
}

interface Tab {
  title: string;
  /** What must be selected for the pane to have anything to show. */
  needs?: "turn";
  render(selected: Selected): ReactNode;
}

const TABS: Record<TabId, Tab> = {
  step: {
    title: "Step",
    render: ({ sessionId, rootId, spanId = rootId }) => <StepPane key={spanId} sessionId={sessionId} spanId={spanId} />,
  },
  context: { title: "Context", needs: "turn", render: (selected) => <ContextPane {...selected} /> },
  instructions: { title: "Instructions", needs: "turn", render: (selected) => <InstructionsPane {...selected} /> },
  request: { title: "Request", render: (selected) => <RequestPane key={selected.rootId} {...selected} /> },
  transcript: {
    title: "Transcript",
    needs: "turn",
    render: ({ sessionId, rootId }) => (
      <RowList
        sessionId={sessionId}
        list="transcript"
        id={rootId}
        label="The mirror after this turn"
        empty="Nothing has been mirrored yet."
      />
    ),
  },
  compaction: { title: "Compaction", render: (selected) => <CompactionPane key={selected.rootId} {...selected} /> },
  protocol: {
    title: "Protocol",
    render: ({ sessionId, rootId }) => (
      <RowList
        sessionId={sessionId}
        list="protocol"
        id={rootId}
        label="Traffic with the app-server"
        empty="This entry did not talk to Codex."
        fromStart
      />
    ),
  },
  pins: { title: "Pins", render: ({ status }) => <PinsPane status={status} /> },
  findings: { title: "Findings", render: ({ status }) => <FindingsPane status={status} /> },
  diff: { title: "Replay diff", render: ({ status }) => <ReplayDiffs status={status} /> },
};
const TAB_IDS = Object.keys(TABS) as TabId[];

function switchByShortcut({ ctrlKey, metaKey, key }: globalThis.KeyboardEvent): void {
  const tab = ctrlKey || metaKey ? TAB_IDS[Number(key) - 1] : undefined;
  if (tab) update({ tab });
}

function switchByArrow({ key, currentTarget }: KeyboardEvent<HTMLButtonElement>): void {
  const next = { ArrowLeft: currentTarget.previousElementSibling, ArrowRight: currentTarget.nextElementSibling }[key];
  if (!(next instanceof HTMLElement)) return;
  next.focus();
  next.click();
}

export function Inspector({ status, entry }: { status: SessionStatus; entry?: TimelineEntry }): ReactElement {
  const active = useStore((state) => state.tab);
  const spanId = useStore((state) => state.selection.spanId);
  const findings = dataOf(useQuery(status.id, "findings", { pins: status.pins })) ?? [];
  useEffect(() => {
    addEventListener("keydown", switchByShortcut);
    return () => removeEventListener("keydown", switchByShortcut);
  }, []);

  const tab = TABS[active];
  return (
    <div className="inspector">
      <div role="tablist" aria-label="Views of the selection">
        {TAB_IDS.filter((id) => id !== "diff" || status.replayOf).map((id) => (
          <button
            key={id}
            type="button"
            role="tab"
            aria-selected={id === active}
            tabIndex={id === active ? 0 : -1}
            onClick={() => update({ tab: id })}
            onKeyDown={switchByArrow}
          >
            {TABS[id].title}
            {id === "findings" && findings.length > 0 && (
              <span
                className={`badge tone-${findings.some(({ severity }) => severity === "error") ? "error" : "warning"}`}
              >
                {findings.length}
              </span>
            )}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-label={tab.title} className={`pane ${active}-pane`} tabIndex={0}>
        {!entry || (tab.needs && entry.kind !== tab.needs) ? (
          <Empty title="No turn is selected">Send a message, or choose a turn in the conversation.</Empty>
        ) : (
          tab.render({ status, sessionId: status.id, entry, rootId: entry.id, spanId })
        )}
      </div>
    </div>
  );
}
